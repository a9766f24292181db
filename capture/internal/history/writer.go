package history

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
	"github.com/porthole-mcp/porthole/platform"
)

const (
	flushSize      = 64 << 10
	maxSegmentSize = 1 << 20
	// maxMemory is over the emulator's longest line, so there is always a line end to cut at.
	maxMemory = 5 << 20
)

type segment struct{ first, size int64 }

// Writer appends to a transcript. What the disk does not take stays in memory, within bounds.
type Writer struct {
	dir         string
	limit       int64
	memoryLines int64
	writeAt     func(*os.File, []byte, int64) (int, error)

	segments []segment
	onDisk   int64
	file     *os.File // the last segment, while more may go into it

	pending     []byte
	pendingLine int64 // the number of pending's first line
	midLine     bool  // that line starts on disk
	gap         bool  // lines between the disk and pending are lost
	flushAt     int
	err         error
}

// NewWriter keeps up to limit bytes in the directory; with 0, it keeps memoryLines lines in memory.
func NewWriter(dir string, limit int64, memoryLines int) *Writer {
	return &Writer{dir: dir, limit: limit, memoryLines: int64(memoryLines), writeAt: (*os.File).WriteAt, flushAt: flushSize}
}

// Append adds text that has left the screen.
func (w *Writer) Append(text []byte) {
	w.pending = append(w.pending, text...)
	if len(w.pending) >= w.flushAt {
		w.flush()
	}
}

// Lines returns the number of whole lines appended.
func (w *Writer) Lines() int64 { return w.pendingLine + countLines(w.pending) }

func (w *Writer) flush() {
	if w.limit > 0 {
		w.err = w.writePending()
	}
	if len(w.pending) > 0 {
		w.trimPending()
	}
	w.flushAt = flushSize + len(w.pending)*5/4
}

func (w *Writer) writePending() error {
	for len(w.pending) > 0 {
		if w.file == nil {
			if err := w.startSegment(); err != nil {
				return err
			}
		}
		last := &w.segments[len(w.segments)-1]
		text, full := w.pending, false
		if room := max(min(maxSegmentSize, w.limit/8)-last.size, 0); int64(len(text)) > room {
			if end := bytes.IndexByte(text[room:], '\n'); end >= 0 {
				text, full = text[:int(room)+end+1], true
			}
		}
		if _, err := w.writeAt(w.file, text, last.size); err != nil {
			w.undoWrite()
			return err
		}
		last.size += int64(len(text))
		w.onDisk += int64(len(text))
		w.consume(len(text))
		w.gap = false
		if full {
			w.Close()
		}
		w.dropOldest()
	}
	return nil
}

func (w *Writer) startSegment() error {
	file, err := os.OpenFile(segmentPath(w.dir, w.pendingLine), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		w.file, w.segments = file, append(w.segments, segment{first: w.pendingLine})
	}
	return err
}

// undoWrite takes back the part of a failed write that reached the disk, and a segment made for it.
func (w *Writer) undoWrite() {
	last := w.segments[len(w.segments)-1]
	_ = w.file.Truncate(last.size)
	if last.size == 0 {
		w.Close()
		_ = os.Remove(segmentPath(w.dir, last.first))
		w.segments = w.segments[:len(w.segments)-1]
	}
}

func (w *Writer) consume(n int) {
	w.pendingLine += countLines(w.pending[:n])
	w.midLine = w.pending[n-1] != '\n'
	w.pending = w.pending[:copy(w.pending, w.pending[n:])]
}

func (w *Writer) dropOldest() {
	for w.onDisk > w.limit && len(w.segments) > 1 {
		_ = os.Remove(segmentPath(w.dir, w.segments[0].first))
		w.onDisk -= w.segments[0].size
		w.segments = w.segments[1:]
	}
}

func (w *Writer) trimPending() {
	kept := skipLines(w.pending, countLines(w.pending)-w.memoryLines)
	if len(kept) > maxMemory {
		kept = skipLines(kept[len(kept)-maxMemory:], 1)
	}
	if dropped := len(w.pending) - len(kept); dropped > 0 {
		w.consume(dropped)
		w.gap = true
		w.Close() // a segment has no gaps
	}
}

// View returns what is not on disk, from the given line if that is in memory, then the screen's text.
func (w *Writer) View(from int64, screen []byte) wire.View {
	if w.limit == 0 {
		w.trimPending()
	}
	view := wire.View{Line: w.pendingLine, Segment: -1}
	if n := len(w.segments); n > 0 {
		view.Segment, view.Size = w.segments[n-1].first, w.segments[n-1].size
	}
	text := w.pending
	if skip := min(from-w.pendingLine, countLines(text)); skip > 0 {
		view.Line += skip
		text = skipLines(text, skip)
	}
	view.Adjoins = !w.gap && view.Line == w.pendingLine
	view.Whole = from > w.pendingLine || from == w.pendingLine && !w.midLine
	view.Text = string(text) + string(screen)
	return view
}

// Checkpoint puts everything on disk, the screen's text too, and reports why it could not.
func (w *Writer) Checkpoint(screen []byte) error {
	w.flush()
	if w.limit == 0 || w.err != nil {
		return w.err
	}
	w.pending = nil // an idle terminal keeps no buffer
	data, err := json.Marshal(w.View(0, screen))
	if err != nil {
		return err
	}
	return platform.WriteAtomic(filepath.Join(w.dir, checkpointFile), data)
}

// Close ends the open segment.
func (w *Writer) Close() {
	if w.file != nil {
		_ = w.file.Close()
		w.file = nil
	}
}
