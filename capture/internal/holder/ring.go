package holder

import (
	"bytes"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

const ringSize = 1 << 20

// ring keeps the newest raw output. Its pages cost memory only once they are written.
type ring struct {
	data  []byte
	total int64
}

func (r *ring) write(p []byte) {
	const small = 8 << 10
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

// read blanks out the secret, which would let a replay pass for the shell's own marks.
func (r *ring) read(from int64, secret string) *wire.Raw {
	kept := r.data[:min(r.total, ringSize)]
	split := r.total % ringSize
	all := append(bytes.Clone(kept[split:]), kept[:split]...)
	if secret != "" {
		all = bytes.ReplaceAll(all, []byte(secret), bytes.Repeat([]byte{'0'}, len(secret)))
	}
	oldest := r.total - int64(len(all))
	from = min(max(from, 0), r.total)
	return &wire.Raw{Data: all[max(from-oldest, 0):], Next: r.total, Lost: max(oldest-from, 0)}
}
