package holder

import (
	"bytes"
	"sync"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

const (
	ringSize  = 1 << 20
	markStart = "\x1b]133;"
)

// ring keeps the newest raw output. Its pages cost memory only once they are written.
type ring struct {
	mu    sync.Mutex
	data  []byte
	total int64
}

func (r *ring) write(p []byte) {
	const small = 8 << 10
	r.mu.Lock()
	defer r.mu.Unlock()
	if need := r.total + int64(len(p)); len(r.data) < ringSize && need > int64(len(r.data)) {
		size := ringSize
		if need <= small {
			size = small
		}
		r.data = append(make([]byte, 0, size), r.data...)[:size]
	}
	for len(p) > 0 {
		n := copy(r.data[r.total%ringSize:], p)
		p, r.total = p[n:], r.total+int64(n)
	}
}

// read returns the output between two positions. It blanks out the secrets, the inner shells' too, which
// would let a replay pass for a shell's own marks, and so starts a little early.
func (r *ring) read(from, to int64, secret string) *wire.Raw {
	from = min(max(from, 0), to)
	r.mu.Lock()
	start := min(max(from-int64(len(markStart+"B;"+secret)), r.total-ringSize, 0), to)
	data := make([]byte, 0, to-start)
	for at := start; at < to; at = start + int64(len(data)) {
		data = append(data, r.data[at%ringSize:min(at%ringSize+to-at, ringSize)]...)
	}
	r.mu.Unlock()
	if secret != "" {
		blank := bytes.Repeat([]byte{'0'}, len(secret))
		data = bytes.ReplaceAll(data, []byte(secret), blank)
		for _, mark := range bytes.Split(data, []byte(markStart))[1:] {
			if end := len("B;") + len(secret); len(mark) > end && mark[1] == ';' && !bytes.ContainsAny(mark[2:end], ";=\a\x1b") {
				copy(mark[2:], blank)
			}
		}
	}
	return &wire.Raw{Data: data[max(from-start, 0):], Next: to, Lost: max(start-from, 0)}
}
