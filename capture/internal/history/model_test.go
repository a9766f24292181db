package history

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// model is a Writer beside the plain list of all that it was given.
type model struct {
	*testing.T
	random *rand.Rand
	dir    string
	writer *Writer
	lines  []string // every line so far; those from next on are still on the screen
	next   int
	sent   int // bytes of lines[next] that have left the screen

	damaged bool // the disk may have lost those bytes
}

func newModel(t *testing.T, seed uint64, limit int64, memoryLines int) *model {
	m := &model{T: t, random: rand.New(rand.NewPCG(seed, 0)), dir: t.TempDir()}
	m.writer = NewWriter(m.dir, limit, memoryLines, new(sync.Mutex))
	t.Cleanup(m.writer.Close)
	m.fillScreen()
	return m
}

func (m *model) fillScreen() {
	for len(m.lines) < m.next+5 {
		width := m.random.IntN(60)
		if m.random.IntN(400) == 0 {
			width = m.random.IntN(100_000)
		}
		line := fmt.Sprintf("<%d>%s.", len(m.lines), strings.Repeat("x", width))
		if width == 7 {
			line = ""
		}
		m.lines = append(m.lines, line)
	}
}

// scroll moves lines off the screen, and at times the start of one more, as a wrapped line does.
func (m *model) scroll(lines int) {
	var text []byte
	for range lines {
		text = append(append(text, m.lines[m.next][m.sent:]...), '\n')
		m.next, m.sent = m.next+1, 0
		m.fillScreen()
	}
	if rest := m.lines[m.next][m.sent:]; len(rest) > 1 && m.random.IntN(3) == 0 {
		part := m.random.IntN(len(rest))
		text, m.sent = append(text, rest[:part]...), m.sent+part
	}
	if m.writer.Append(text); m.writer.Due() {
		m.writer.Flush()
	}
}

func (m *model) screen() []byte {
	return []byte(strings.Join(m.lines[m.next:], "\n")[m.sent:] + "\n")
}

func (m *model) checkpoint() {
	m.Helper()
	if err := m.writer.Checkpoint(m.screen); err != nil {
		m.Fatal(err)
	}
}

func (m *model) live(from int64) *Transcript {
	return Live(m.dir, m.writer.Unsaved().View(from, m.screen()))
}

func (m *model) stored() *Transcript {
	m.Helper()
	transcript, err := Stored(m.dir)
	if err != nil {
		m.Fatal(err)
	}
	return transcript
}

// scan returns the numbers of a range's lines, having checked that each is the line of that number.
// Only the transcript's last line may be unfinished.
func (m *model) scan(transcript *Transcript, from, to int64) (numbers []int64) {
	m.Helper()
	err := transcript.Scan(from, to, func(number int64, line []byte) bool {
		if number < from || number >= min(to, transcript.End()) || len(numbers) > 0 && number <= numbers[len(numbers)-1] {
			m.Fatalf("a scan from %d to %d gave line %d out of turn", from, to, number)
		}
		want := m.lines[number]
		unfinished := number == transcript.End()-1 && strings.HasPrefix(want, string(line))
		beheaded := m.damaged && number == int64(m.next) && string(line) == want[m.sent:]
		if string(line) != want && !unfinished && !beheaded {
			m.Fatalf("line %d is %.40q (%d bytes), want %.40q (%d bytes)", number, line, len(line), want, len(want))
		}
		numbers = append(numbers, number)
		return true
	})
	if err != nil {
		m.Fatal(err)
	}
	return numbers
}

// expectWhole checks that no kept line of the range is missing.
func (m *model) expectWhole(transcript *Transcript, from, to int64) {
	m.Helper()
	want := max(min(to, transcript.End())-max(from, transcript.First()), 0)
	if got := m.scan(transcript, from, to); int64(len(got)) != want {
		m.Fatalf("%d lines from %d to %d, want %d (kept: %d to %d)", len(got), from, to, want, transcript.First(), transcript.End())
	}
}

func (m *model) segments() (paths []string, size int64) {
	paths, _ = filepath.Glob(filepath.Join(m.dir, "*"+segmentSuffix))
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return paths, size
}

func eachSeed(t *testing.T, seeds uint64, test func(t *testing.T, seed uint64)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, seed) })
	}
}
