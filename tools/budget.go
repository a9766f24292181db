package tools

import (
	"cmp"
	"fmt"
	"unicode/utf8"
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

// cost is the size of text inside a JSON string, which is at least its length in any client's characters.
func cost[Text string | []byte](text Text) int {
	size := len(text)
	for i := range len(text) {
		size += escapeCost(text[i])
	}
	return size
}

func escapeCost(b byte) int {
	if b == '"' || b == '\\' || b == '\t' || b == '\n' {
		return 1
	}
	return 0
}

// fitStart returns the length of the longest start of text that fits the budget.
func fitStart[Text string | []byte](text Text, budget int) int {
	for i := range len(text) {
		if budget -= 1 + escapeCost(text[i]); budget < 0 {
			for i > 0 && !utf8.RuneStart(text[i]) {
				i--
			}
			return i
		}
	}
	return len(text)
}

// fitEnd returns where the longest end of text that fits the budget begins.
func fitEnd[Text string | []byte](text Text, budget int) int {
	for i := len(text); i > 0; i-- {
		if budget -= 1 + escapeCost(text[i-1]); budget < 0 {
			for i < len(text) && !utf8.RuneStart(text[i]) {
				i++
			}
			return i
		}
	}
	return 0
}

// abbreviate cuts the middle out of text that has more characters than the limit.
func abbreviate(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	half := (limit - 50) / 2
	start, end := fitStart(text, half), fitEnd(text, half)
	return fmt.Sprintf("%s[... %d characters left out ...]%s", text[:start], utf8.RuneCountInString(text[start:end]), text[end:])
}
