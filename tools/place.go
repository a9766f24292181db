package tools

import (
	"bytes"
	"hash/maphash"
	"strings"

	"github.com/porthole-mcp/porthole/internal/capture"
)

// place is what one client has been told of one terminal.
type place struct {
	line      int64  // the first that no outcome has returned
	reported  int64  // the number of the last command whose end was returned
	asked     asking // the last question that was returned, until the client answers it
	typedSize int
	typedHash uint64 // of the last line typed, which may have been a password
}

type asking struct {
	line int64
	kind capture.Wait
}

var typedSeed = maphash.MakeSeed()

func (p *place) noteTyped(keys string) {
	line := strings.TrimRight(keys, "\r ")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	p.asked = asking{}
	p.typedSize, p.typedHash = len(line), maphash.String(typedSeed, line)
}

// isEcho reports whether a line ends with what the client last typed.
func (p place) isEcho(line []byte) bool {
	line = bytes.TrimRight(line, " ")
	return p.typedSize > 0 && len(line) >= p.typedSize && maphash.Bytes(typedSeed, line[len(line)-p.typedSize:]) == p.typedHash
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
