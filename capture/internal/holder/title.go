package holder

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

func (h *holder) appendTitle(dst []byte) []byte {
	title := h.record.Name
	h.attention.state = h.titleState()
	for _, part := range []string{h.attention.state, h.viewers.title} {
		if part != "" {
			title += " — " + part
		}
	}
	return append(dst, "\x1b]2;"+printable(title)+"\a"...)
}

func (h *holder) titleState() string {
	status := wire.Status{Ask: h.ask}
	h.tracker.Status("", true, &status)
	return stateInTitle(status)
}

// stateInTitle is what a person should know at a glance. It never has a command's text, which may hold a secret.
func stateInTitle(s wire.Status) string {
	switch current, last := s.Current, s.Last; {
	case s.Paused && s.Ask != "":
		return "paused, needs you: " + s.Ask
	case s.Paused:
		return "paused (Ctrl+^ hands back)"
	case s.Ask != "":
		return "needs you: " + s.Ask
	case current != nil && current.By != wire.ByPerson && current.By != "":
		return "running for " + current.By + " (Ctrl+^ takes over)"
	case current != nil:
		return "running"
	case last != nil && last.Failed() && last.By != wire.ByPerson && last.By != "":
		return fmt.Sprintf("failed with %d for %s", *last.ExitCode, last.By)
	case last != nil && last.Failed():
		return fmt.Sprintf("failed with %d", *last.ExitCode)
	}
	return ""
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// showTitle follows the program's own title.
func (h *holder) showTitle() {
	if title := h.term.Title(); title != h.viewers.title {
		h.viewers.title = title
		h.show(h.appendTitle(nil))
	}
}

func (h *holder) showState() {
	if len(h.viewers.all) > 0 && h.titleState() != h.attention.state {
		h.show(h.appendTitle(nil))
	}
}

func (h *holder) setAsk(message string) {
	isNew := message != "" && clip(message) != h.ask
	h.ask = clip(message)
	if h.showState(); isNew {
		h.notify("needs you", h.ask)
	}
	h.event()
}
