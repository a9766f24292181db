package tools

import (
	"cmp"
)

// Many clients cut a reply at 10 KB, and all of them pay for it.
const (
	defaultChars = 8000
	defaultLines = 200
	maxReply     = 50_000
	// maxOutput leaves room in a reply for all that is not output.
	maxOutput = maxReply - 4000
	minOutput = 200
)

func outputBudget(asked, fallback int) int {
	return min(max(cmp.Or(asked, fallback), minOutput), maxOutput)
}
