// Package follow waits for a command. Decide and Subject.Next are pure, and say when the wait is over and what it
// is about; Wait does the looking, and commits nothing, so a wait that is dropped or cancelled loses no output.
package follow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
)

// Subject is what a wait follows.
type Subject struct {
	Command *capture.Command // as last seen; nil while there is none
	Tie     Tie
	// From is the first line of the output to return; for a command's, unless Pinned, no earlier than its first.
	From   int64
	Pinned bool

	Statement *Statement // set if it is a command for a program's own prompt
	Asked     Question   // the one that the client knows of

	client string // its name
	after  int64  // a command is news only if its number is higher
}

// Tie is how firmly a wait is bound to its command.
type Tie int

// The values of Tie.
const (
	Started Tie = iota // the call has started it
	Joined             // the call has found it running, or has seen it start
	Missed             // it was over before the call
	Ahead              // the client has sent lines that are still to run, and the wait is for the last of them
)

// Question is something that a program has asked.
type Question struct {
	Line   int64
	Secret bool
	Asks   bool // false for no question
}

// Memory is what a client knows of a terminal from its earlier calls.
type Memory struct {
	Client   string
	Line     int64 // the first that it has not had
	Own      int64 // the newest command that it is known to have started
	Reported int64 // the newest whose end it has had, or no longer cares for
	Asked    Question
}

// Join picks what a wait is about, and returns the number of that command, or 0. The client's own comes first,
// whatever has run since; then the one that is running; then the last, if its end is news.
func Join(m Memory, status capture.Status) (s Subject, number int64) {
	s = Subject{Tie: Joined, From: m.Line, Asked: m.Asked, client: m.Client, after: m.Reported}
	if isAhead(status) {
		s.Tie = Ahead
	}
	if own := max(m.Own, s.own(status)); own > m.Reported {
		return s, own
	}
	if status.Current == nil && status.Last != nil && (s.Tie == Ahead || status.Unsettled || status.Ask != "") {
		s.after = max(s.after, status.Last.Number)
	}
	return s, s.Next(status)
}

// own is the client's newest command whose end it has not fetched. An old holder knows clients only by name.
func (s Subject) own(status capture.Status) int64 {
	if latest := cmp.Or(status.Current, status.Last); !status.Gated && latest != nil && latest.By == s.client {
		return latest.Number
	}
	return status.Owed
}

func isAhead(status capture.Status) bool {
	return status.Ahead || !status.Gated && (status.Unsettled || status.Queued > 0 || status.TypedInto)
}

// Next returns the number of the command to follow now, or 0.
func (s Subject) Next(status capture.Status) int64 {
	number := s.after
	if s.Command != nil {
		number = s.Command.Number
	}
	switch latest := cmp.Or(status.Current, status.Last); {
	case s.Tie == Ahead && s.own(status) > number:
		return s.own(status)
	case s.Command != nil:
		return number
	case status.Current != nil || latest != nil && latest.Number > number:
		return latest.Number
	}
	return 0
}

// With returns the subject with the newest word on the command that Next named.
func (s Subject) With(command *capture.Command, status capture.Status) Subject {
	if s.Command != nil && command.Number != s.Command.Number && s.Command.By == command.By {
		s.From, s.Pinned = s.Start(), true // lines that were sent one after another count as one
	}
	if s.Command = command; s.Tie == Ahead && !isAhead(status) {
		s.Tie = Joined
	}
	return s
}

// Start is the first line of the output to return.
func (s Subject) Start() int64 {
	if s.Pinned || s.Command == nil {
		return s.From
	}
	return max(s.From, s.Command.FirstLine)
}

// hasStartedShell reports whether the command runs on as an inner shell, which has shown its prompt.
func (s Subject) hasStartedShell(status capture.Status) bool {
	return s.Command != nil && s.Tie != Ahead && status.Phase != capture.PhaseStarting &&
		slices.ContainsFunc(status.Outer, func(outer *capture.Command) bool { return outer.Number == s.Command.Number })
}

func (s Subject) hasEnded() bool { return s.Command != nil && !s.Command.Ended.IsZero() }

// inBackground reports whether the ended command may have left a job that can still bring what is waited for.
func (s Subject) inBackground() bool {
	if !s.hasEnded() || s.Command.ExitCode == nil || *s.Command.ExitCode != 0 {
		return false
	}
	text := strings.ToLower(strings.TrimSpace(s.Command.Text))
	return s.Tie == Missed || strings.HasSuffix(text, "&") || strings.HasPrefix(text, "start ")
}
