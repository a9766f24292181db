package relay

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestToggleSurvivesAnySplit(t *testing.T) {
	const on, off = "\x1b[?1049h", "\x1b[?1049l"
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{on, off, "\x1b[?104", "x", "some longer text"}
	var stream []byte
	for range 3000 {
		stream = append(stream, pieces[random.IntN(len(pieces))]...)
	}
	state := toggle{on: on, off: off}
	for at := 0; at < len(stream); {
		next := min(at+random.IntN(30), len(stream))
		want := bytes.LastIndex(stream[:next], []byte(on)) > bytes.LastIndex(stream[:next], []byte(off))
		if state.feed(stream[at:next]) != want {
			t.Fatalf("wrong after byte %d", next)
		}
		at = next
	}
}
