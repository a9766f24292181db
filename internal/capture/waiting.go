package capture

import (
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/capture/wire"
	"github.com/porthole-mcp/porthole/internal/platform"
)

// How long a program must have been quiet before it counts as waiting. The less the system tells,
// the longer.
const (
	QuietIfBlocked = 60 * time.Millisecond
	quietIfAsking  = 250 * time.Millisecond
	// QuietAtMost is the longest of these.
	QuietAtMost = 700 * time.Millisecond
)

// Wait is what a running program waits for.
type Wait int

// The kinds of Wait.
const (
	WaitNothing Wait = iota // it works, sleeps, or the shell is at its own prompt
	WaitAnswer              // a question, a menu, a pager, plain input
	WaitSecret              // a password
	WaitCommand             // the prompt of a REPL, of ssh or of an unknown shell
)

// Waiting judges a probed status. It lives here and not in the holder, which cannot be upgraded.
func Waiting(s wire.Status) Wait {
	p := s.Probe
	if p == nil || s.Phase == wire.PhasePrompt || s.Queued > 0 {
		return WaitNothing
	}
	text := strings.ToLower(strings.TrimSpace(s.BeforeCursor))
	raw := p.ModeKnown && !p.Canonical
	hidden := p.ModeKnown && p.Canonical && !p.Echo
	kind := WaitAnswer
	switch {
	case s.FullScreen:
	case hidden || !p.Echo && (asksSecret(text) || p.IsShell && readsSecret(s.Current)):
		kind = WaitSecret
	case isPrompt(s.BeforeCursor) && (s.Current == nil || s.Current.Begun):
		kind = WaitCommand
	}
	var needed time.Duration
	switch {
	case p.Reading == platform.ReadingNo && raw && s.FullScreen:
		needed = QuietAtMost // tmux, for one, has another process read for it
	case p.Reading == platform.ReadingBlocked:
		needed = QuietIfBlocked
	case p.Reading == platform.ReadingWatching && kind == WaitCommand:
		needed = QuietIfBlocked
	case p.Reading == platform.ReadingWatching && (text != "" || hidden || raw && (s.FullScreen || s.CursorHidden)):
		needed = quietIfAsking
	case p.Reading == platform.ReadingWatching && s.Current != nil && !s.Current.Begun:
		needed = QuietAtMost // a line editor that wants the rest of a command
	case p.Reading == platform.ReadingUnknown && (kind != WaitAnswer || s.FullScreen || asksQuestion(text) || raw && (text != "" || s.CursorHidden)):
		needed = QuietAtMost
	default:
		return WaitNothing
	}
	if s.QuietMS < needed.Milliseconds() {
		return WaitNothing
	}
	return kind
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// asksSecret is for programs that read key by key, whose echo is off whatever they ask.
func asksSecret(text string) bool {
	return strings.ContainsAny(text[max(len(text)-3, 0):], ":：›") &&
		containsAny(text, "password", "passphrase", "passcode", "passwort", "contraseña", "mot de passe", "senha", "пароль", "密码", "密碼", "パスワード")
}

// readsSecret knows the shells that hide typing by themselves, which the terminal's modes do not show.
func readsSecret(command *wire.Command) bool {
	return command != nil && command.Begun &&
		containsAny(strings.ToLower(command.Text), "read -s", "read -rs", "read --silent", "-assecurestring", "-maskinput")
}

func asksQuestion(text string) bool {
	return strings.HasSuffix(text, "?") || containsAny(text, "y/n", "yes/no", "press any key", "press enter", "-- more", "--more--", "(end)")
}

// isPrompt reports whether the text before the cursor ends as the prompts of shells and REPLs do.
func isPrompt(before string) bool {
	text := strings.TrimSpace(before)
	if text == "" || asksQuestion(strings.ToLower(text)) || strings.Contains(text, "? ") {
		return false
	}
	spaced := strings.HasSuffix(before, " ")
	for _, ending := range []string{"$", "#", "%", "❯", "➜", "λ", "»", "(Pdb)", "(gdb)", "(lldb)", "(dlv)"} {
		if rest, ok := strings.CutSuffix(text, ending); ok && spaced {
			return ending != "%" || rest == "" || rest[len(rest)-1] < '0' || rest[len(rest)-1] > '9'
		}
	}
	return strings.HasSuffix(text, ">") || text == "..." || strings.HasPrefix(text, "➜ ") ||
		strings.HasPrefix(text, "In [") && strings.HasSuffix(text, "]:")
}
