package history

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestLinesKeepTheirNumbersThroughRotation(t *testing.T) {
	eachSeed(t, 3, func(t *testing.T, seed uint64) {
		limit := []int64{256 << 10, 1 << 20, 256 << 20}[seed%3]
		m := newModel(t, seed, limit, 100)
		for range 80 {
			m.scroll(m.random.IntN(1 << m.random.IntN(11)))
			from := m.random.Int64N(int64(len(m.lines) + 3))
			m.expectWhole(m.live(from), from, from+m.random.Int64N(3000))
			if end := m.live(from).End(); end != int64(len(m.lines)) || m.writer.Lines() != int64(m.next) {
				t.Fatalf("End = %d and Lines = %d, want %d and %d", end, m.writer.Lines(), len(m.lines), m.next)
			}
			if m.random.IntN(4) == 0 {
				m.checkpoint()
				m.expectWhole(m.stored(), from, All)
			}
			if _, size := m.segments(); size > limit {
				t.Fatalf("%d bytes on disk, over the limit of %d", size, limit)
			}
		}
		m.checkpoint()
		_, size := m.segments()
		if first := m.stored().First(); first > 0 && size < limit/2 {
			t.Errorf("dropped %d lines while only %d of %d bytes were used", first, size, limit)
		}
		m.expectWhole(m.stored(), 0, All)
	})
}

func TestAReaderIsNotDisturbedByLaterWrites(t *testing.T) {
	m := newModel(t, 1, 256<<10, 100)
	m.scroll(2000)
	transcript := m.live(0)
	for len(m.scan(transcript, 0, All)) > 1500 {
		m.scroll(100)
	}
	if got := m.scan(transcript, 1990, All); len(got) == 0 || got[len(got)-1] != 2004 {
		t.Errorf("the old view ends with %v, want line 2004", got)
	}
}

func TestMemoryOnlyKeepsTheNewestLinesAndNoFile(t *testing.T) {
	eachSeed(t, 3, func(t *testing.T, seed uint64) {
		m := newModel(t, seed, 0, 300)
		for range 60 {
			m.scroll(m.random.IntN(400))
			m.checkpoint()
			transcript := m.live(0)
			if want := int64(max(m.next-300, 0)); transcript.First() != want {
				t.Fatalf("First = %d, want %d", transcript.First(), want)
			}
			m.expectWhole(transcript, 0, All)
		}
		if files, _ := os.ReadDir(m.dir); len(files) > 0 {
			t.Errorf("wrote %v", files)
		}
	})
}

func TestMemoryOnlyIsBoundedInBytesToo(t *testing.T) {
	w := NewWriter(t.TempDir(), 0, 10_000, new(sync.Mutex))
	line := append(bytes.Repeat([]byte{'x'}, 1<<20), '\n')
	for range 40 {
		if w.Append(line); w.Due() {
			w.Flush()
		}
		if len(w.pending) > 3*maxMemory {
			t.Fatalf("%d bytes in memory", len(w.pending))
		}
	}
	if view := w.Unsaved().View(0, nil); view.Line != 36 || len(view.Text) != 4*len(line) {
		t.Errorf("kept %d bytes from line %d, want four whole lines from 36", len(view.Text), view.Line)
	}
}

func TestAFloodMakesLittleGarbage(t *testing.T) {
	w := NewWriter(t.TempDir(), 16<<20, 100, new(sync.Mutex))
	defer w.Close()
	piece := bytes.Repeat([]byte("a line of a log\n"), 1500)
	const flood = 32 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range flood / len(piece) {
		if w.Append(piece); w.Due() {
			w.Flush()
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > flood/32 {
		t.Errorf("%d bytes were allocated for %d of output", after.TotalAlloc-before.TotalAlloc, flood)
	}
}

func TestACrashKeepsAllUpToTheLastWrite(t *testing.T) {
	eachSeed(t, 6, func(t *testing.T, seed uint64) {
		m := newModel(t, seed, 512<<10, 100)
		saved := 0
		for range 100 {
			m.scroll(m.random.IntN(1 << m.random.IntN(10)))
			switch m.random.IntN(3) {
			case 0:
				m.checkpoint()
				saved = len(m.lines)
			case 1: // dies between the segment and the checkpoint
				m.writer.Flush()
				saved = max(saved, m.next)
			}
			transcript := m.stored()
			if transcript.End() < int64(saved) {
				t.Fatalf("End = %d, but %d lines were saved", transcript.End(), saved)
			}
			m.expectWhole(transcript, m.random.Int64N(int64(saved+1)), All)
		}
	})
}

func TestDamageLosesOnlyTheDamagedFilesLines(t *testing.T) {
	for name, damage := range map[string]func(m *model, data []byte) []byte{
		"cut":     func(m *model, data []byte) []byte { return data[:m.random.IntN(len(data))] },
		"emptied": func(*model, []byte) []byte { return []byte{} },
		"removed": func(*model, []byte) []byte { return nil },
		"zeroed by a power cut": func(m *model, data []byte) []byte {
			start := m.random.IntN(len(data))
			clear(data[start:min(start+4096, len(data))])
			return data
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newModel(t, 1, 1<<20, 100)
			m.scroll(4000)
			m.checkpoint()
			m.writer.Close()
			m.damaged = true
			paths, _ := m.segments()
			if len(paths) < 3 {
				t.Fatalf("only %d segments", len(paths))
			}
			for _, path := range append(paths, filepath.Join(m.dir, checkpointFile)) {
				whole, _ := os.ReadFile(path)
				for range 5 {
					replace(t, path, damage(m, bytes.Clone(whole)))
					lost := len(m.lines) - len(m.scan(m.stored(), 0, All))
					if most := bytes.Count(whole, lineFeed) + 5; lost > most {
						t.Errorf("damage to %s lost %d lines, more than its %d", filepath.Base(path), lost, most)
					}
					for _, back := range []int{3, 30, 300, 1000} {
						m.scan(m.stored(), int64(len(m.lines)-back), All)
					}
				}
				replace(t, path, whole)
			}
		})
	}
}

func replace(t *testing.T, path string, data []byte) {
	t.Helper()
	err := os.Remove(path)
	if data != nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
}

func TestALineWhoseRestIsBlankIsStillStored(t *testing.T) {
	m := newModel(t, 1, 1<<20, 100)
	m.lines = []string{"whole", "wrapped"}
	m.writer.Append([]byte("whole\nwrapped"))
	if err := m.writer.Checkpoint(func() []byte { return nil }); err != nil || len(m.scan(m.stored(), 0, All)) != 2 {
		t.Errorf("a line is missing; %v", err)
	}
}

func TestSkipLinesAgreesWithSplit(t *testing.T) {
	text := strings.Repeat("a\n\nbcd\n", 3000) + "end"
	lines := strings.SplitAfter(text, "\n")
	for n := 0; n < len(lines)+2; n += 1 + n%13 {
		if got, want := string(skipLines([]byte(text), int64(n))), strings.Join(lines[min(n, len(lines)):], ""); got != want {
			t.Fatalf("after %d lines: %d bytes, want %d", n, len(got), len(want))
		}
	}
}

func FuzzStored(f *testing.F) {
	f.Add([]byte("a\nb\n"), []byte("c\nd"), uint16(2), []byte(`{"line":3,"text":"e\nf","adjoins":true,"segment":2,"size":3}`), int64(1))
	f.Add([]byte("a\nb\nc\nd"), []byte("\x00\n"), uint16(1), []byte(`{"line":1,"segment":7,"size":99999999999}`), int64(-5))
	f.Add([]byte("a\n"), []byte("b\n"), uint16(9), []byte(`{"line":9223372036854775807,"text":"a\nb\n","segment":0}`), int64(0))
	f.Add([]byte("a\nb\nc\n"), []byte(""), uint16(3), []byte(`{"line":1,"text":"a\nb\nc\nd\ne","segment":3}`), int64(0))
	f.Add([]byte{}, []byte("\xff"), uint16(0), []byte("{"), int64(All))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, older, newer []byte, second uint16, checkpoint []byte, from int64) {
		replace(t, segmentPath(dir, 0), append([]byte{}, older...))
		replace(t, segmentPath(dir, int64(second)), append([]byte{}, newer...))
		defer os.Remove(segmentPath(dir, int64(second)))
		replace(t, filepath.Join(dir, checkpointFile), checkpoint)
		transcript, err := Stored(dir)
		if err != nil {
			t.Fatal(err)
		}
		first, end := transcript.First(), transcript.End()
		if first < 0 || end < first {
			t.Fatalf("First = %d, End = %d", first, end)
		}
		next := max(from, first)
		err = transcript.Scan(from, All, func(number int64, line []byte) bool {
			if number < next || number >= end || bytes.Contains(line, lineFeed) {
				t.Fatalf("line %d (%q) is not from %d to %d", number, line, next, end)
			}
			next = number + 1
			return true
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestAScanEndsWithItsCall(t *testing.T) {
	m := newModel(t, 1, 256<<10, 100)
	m.scroll(2000)
	m.checkpoint()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	blocks := 0
	err := m.stored().During(ctx).Blocks(0, func(int64, []byte) bool {
		blocks++
		cancel()
		return true
	})
	if blocks != 1 || !errors.Is(err, context.Canceled) {
		t.Errorf("%d blocks, %v", blocks, err)
	}
}
