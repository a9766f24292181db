package holder

import (
	"strings"
	"unicode"
)

func (h *holder) appendTitle(dst []byte) []byte {
	title := h.record.Name
	if h.ask != "" {
		title += " — needs you: " + h.ask
	} else if h.viewers.title != "" {
		title += " — " + h.viewers.title
	}
	return append(dst, "\x1b]2;"+printable(title)+"\a"...)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func (h *holder) showTitle() {
	if title := h.term.Title(); title != h.viewers.title {
		h.viewers.title = title
		h.show(h.appendTitle(nil))
	}
}

func (h *holder) setAsk(message string) {
	h.ask = clip(message)
	title := h.appendTitle(nil)
	if message != "" {
		title = append(title, '\a')
	}
	h.show(title)
	h.event()
}
