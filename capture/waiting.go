package capture

import (
	"github.com/porthole-mcp/porthole/capture/activity"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

// The quiet that Waiting needs.
const (
	QuietIfBlocked = activity.QuietAtLeast
	QuietAtMost    = activity.QuietAtMost
)

// Wait is what a running program waits for.
type Wait int

// The kinds of Wait.
const (
	WaitNothing Wait = iota
	WaitAnswer
	WaitSecret
	WaitCommand
)

// Waiting is activity.Of for the callers that have yet to use that.
func Waiting(s wire.Status) Wait {
	switch kind := activity.Of(s).Kind; {
	case kind == activity.Secret:
		return WaitSecret
	case kind == activity.Prompt, kind == activity.Idle && s.Phase == wire.PhaseUnknown && s.Probe != nil && s.QuietMS >= 60:
		return WaitCommand
	case kind.Waits():
		return WaitAnswer
	}
	return WaitNothing
}
