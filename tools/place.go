package tools

import (
	"hash/maphash"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
)

// place is what one client has been told of one terminal.
type place struct {
	line     int64  // the first that no outcome has returned
	reported int64  // the number of the last command whose end was returned
	asked    asking // the last question that was returned, until the client answers it
	typed    typed
}

type asking struct {
	line int64
	kind capture.Wait
}

// typed is the last line that the client typed, so that a pattern can pass over its echo.
type typed struct {
	size int
	hash uint64 // not the text, which may be a password
	line int64  // where the echo is due
}

var typedSeed = maphash.MakeSeed()

func typedAt(line int64, keys string) typed {
	keys = strings.TrimRight(keys, "\r ")
	last := keys[strings.LastIndexByte(keys, '\r')+1:]
	return typed{len(last), maphash.String(typedSeed, last), line + int64(strings.Count(keys, "\r"))}
}

// isEcho takes the line where the echo is due or, as output can come between, a later one with nothing else on it.
func (t typed) isEcho(number int64, line []byte) bool {
	placed := number == t.line && len(line) >= t.size || number > t.line && len(line) == t.size
	return placed && t.size > 0 && maphash.Bytes(typedSeed, line[len(line)-t.size:]) == t.hash
}

func (s *Service) placeIn(t *capture.Terminal) place {
	stored, _ := s.places.LoadOrStore(t.ID, place{})
	return stored.(place)
}

func (s *Service) notePlace(t *capture.Terminal, change func(*place)) {
	for {
		before := s.placeIn(t)
		after := before
		if change(&after); s.places.CompareAndSwap(t.ID, before, after) {
			return
		}
	}
}
