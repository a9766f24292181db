package holder

import (
	"bytes"
	"compress/flate"
	"io"
	"slices"
	"sync"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

const (
	ringSize  = 1 << 20
	blockSize = 32 << 10
	// worthPacking is how many blocks it takes to repay the start of a compressor.
	worthPacking = 8
	markStart    = "\x1b]133;"
)

// ring keeps the newest raw output. Few clients ever ask for it, so a terminal at rest keeps it compressed.
type ring struct {
	mu     sync.Mutex
	blocks [][]byte // oldest first, each for blockSize bytes of output
	packed int      // how many of those, from the oldest on, are compressed
	open   []byte   // the output after them
	total  int64
}

func (r *ring) write(p []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.total += int64(len(p)); len(p) > 0; {
		n := min(len(p), blockSize-len(r.open))
		if r.open, p = append(r.open, p[:n]...), p[n:]; len(r.open) == blockSize {
			r.blocks = append(r.blocks, r.open)
			r.open = r.makeRoom()
		}
	}
}

// makeRoom drops what is too old, and returns an empty block.
func (r *ring) makeRoom() []byte {
	if len(r.blocks) > ringSize/blockSize {
		oldest := r.blocks[0]
		if r.blocks = slices.Delete(r.blocks, 0, 1); r.packed == 0 {
			return oldest[:0]
		}
		r.packed--
	}
	return make([]byte, 0, blockSize)
}

func (r *ring) pack() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.blocks)-r.packed < worthPacking {
		return
	}
	// None of this can fail in memory.
	var out bytes.Buffer
	compressor, _ := flate.NewWriter(&out, flate.BestSpeed)
	for ; r.packed < len(r.blocks); r.packed++ {
		out.Reset()
		compressor.Reset(&out)
		_, _ = compressor.Write(r.blocks[r.packed])
		_ = compressor.Close()
		r.blocks[r.packed] = bytes.Clone(out.Bytes())
	}
}

// blockAt returns the output of the block that holds a position.
func (r *ring) blockAt(at int64) []byte {
	switch i := len(r.blocks) - int(r.total/blockSize-at/blockSize); {
	case i == len(r.blocks):
		return r.open
	case i >= r.packed:
		return r.blocks[i]
	default:
		block := make([]byte, blockSize)
		_, _ = io.ReadFull(flate.NewReader(bytes.NewReader(r.blocks[i])), block) // pack has written it
		return block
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
		data = append(data, r.blockAt(at)[at%blockSize:min(at%blockSize+to-at, blockSize)]...)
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
