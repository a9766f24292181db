// Package shell finds shells and makes them report their prompts and commands.
//
// An integrated shell prints marks, "OSC 133 ; KIND ; SECRET [; VALUE] ST". The secret keeps the
// marks of other terminals, and of recordings, from counting. The scripts reach the shell through its
// arguments and environment, load the user's own start-up files, and change none of them.
package shell

import "strings"

// The kinds of mark.
const (
	MarkReady     = "B" // the prompt is drawn; the value is the Method
	MarkText      = "T" // the command line, where the shell knows it
	MarkStart     = "C" // the command's output starts
	MarkOutputEnd = "E" // and ends, before the user's own hooks print anything
	MarkDirectory = "P"
	MarkDone      = "D" // the value is the exit code, if there is one
	MarkDoneLate  = "L" // the same, after a prompt that was drawn without our hooks
	MarkRefused   = "R" // the line editor had text in it, so it did not load the command
)

// Method is how a shell takes a command exactly as it was written.
type Method string

// The methods.
const (
	MethodPaste Method = "paste" // as a bracketed paste
	MethodKey   Method = "key"   // a key makes its line editor load CommandFile
	MethodChar  Method = "char"  // the same with a character, as .NET takes a key's sequence for a cursor report
	MethodEval  Method = "eval"  // EvalLine makes it run CommandFile; it has no mark for the start
)

const (
	// CommandFile is in the terminal's directory.
	CommandFile = "command"
	// EvalLine is typed for MethodEval.
	EvalLine = `eval "$__ph"`
	// BashKey turns history expansion off for one line, and restores our hooks if they are gone.
	// Another line editor answers it with a beep at most.
	BashKey = "\x18\x1e"

	loadKey  = "\x1b[24;6~" // Ctrl+Shift+F12
	loadChar = "\uf8f0"     // private use
)

// ChecksLine reports whether the shell itself refuses a command when there is text at its prompt.
func (m Method) ChecksLine() bool { return m == MethodKey || m == MethodChar }

// Submit returns what to type to run a command, and whether it must first be put in CommandFile.
func Submit(method Method, command string) (keys string, needsFile bool) {
	switch method {
	case MethodPaste:
		if strings.Contains(command, "!") || strings.Contains("\n"+command, "\n^") {
			keys = BashKey
		}
		return keys + Paste(command) + "\r", false
	case MethodKey:
		return loadKey, true
	case MethodChar:
		return loadChar, true
	}
	return EvalLine + "\r", true
}

// Paste brackets text, so that a line editor takes its tabs and line ends as text.
func Paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }
