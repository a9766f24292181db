// Package vt is a terminal emulator for capture. A program's bytes go in; finished text, shell marks, answers to
// queries and bytes for viewers come out. It has no I/O, goroutine or clock, and everything a program controls has
// a cap. docs/emulator.md lists what it supports.
package vt

const (
	// MaxCols bounds the screen's width.
	MaxCols = 1000
	// MaxRows bounds the screen's height.
	MaxRows = 500
	// MaxLineBytes bounds a logical line, which is broken at the first row boundary past it.
	MaxLineBytes = 4 << 20

	minCols         = 2 // a wide character always fits
	maxParams       = 32
	maxParamValue   = 65535
	maxCSIBytes     = 256
	maxStringBytes  = 64 << 10
	maxLinkBytes    = 4 << 10
	maxTitleBytes   = 512
	maxClusterBytes = 64
	maxReplyBytes   = 16 << 10
	maxKeptBuffer   = 1 << 20 // a larger output buffer is let go once it is taken
)

// Terminal is the state of one terminal. It is not safe for concurrent use.
type Terminal struct {
	cursor
	cols, rows  int
	top, bottom int     // the scroll region, inclusive
	screen      *screen // main or alt
	main, alt   screen  // alt has rows only while it is shown
	modes       mode
	cursorShape int
	tabStops    []bool // nil means every eighth column
	last        rune   // what REP repeats
	linkOpen    bool
	title       string

	// homedFrom is the row that the cursor left for the top left corner, or notHomed once anything else has happened.
	homedFrom int

	styles   table[style]
	clusters table[string]

	parser   parser
	csi      csi
	flooding floodState

	transcript transcript
	lines      int64 // line ends in history
	history    []byte
	replies    []byte
	display    []byte
	displayOn  bool
}

// New returns a blank terminal. The size is clamped as in Resize.
func New(cols, rows int) *Terminal {
	t := &Terminal{modes: defaultModes, homedFrom: notHomed}
	t.cols, t.rows = clampSize(cols, rows)
	t.bottom = t.rows - 1
	t.main.rows = make([]row, t.rows)
	t.screen = &t.main
	return t
}

// TakeHistory returns the text of the rows that left the main screen since the last call, with "\n" after a hard
// line end and nothing after a soft wrap. Like those of the other Take methods, the slice is valid until the next
// Feed, Resize or Tidy.
func (t *Terminal) TakeHistory() []byte { return take(&t.history) }

// TakeReplies returns the answers to the program's queries since the last call.
func (t *Terminal) TakeReplies() []byte { return take(&t.replies) }

// TakeDisplay returns the bytes for viewers since the last call: whole characters and sequences, and no query.
func (t *Terminal) TakeDisplay() []byte { return take(&t.display) }

func take(buffer *[]byte) []byte {
	taken := *buffer
	*buffer = taken[:0]
	if cap(taken) > maxKeptBuffer {
		*buffer = nil
	}
	return taken
}

// SetDisplay says whether to gather bytes for viewers.
func (t *Terminal) SetDisplay(on bool) {
	t.displayOn = on
	if !on {
		t.display = nil
	}
}

// Title returns the last title that the program set, without control characters.
func (t *Terminal) Title() string { return t.title }

// Size returns the screen's size.
func (t *Terminal) Size() (cols, rows int) { return t.cols, t.rows }

// Cursor returns the cursor's place on the active screen, from 0.
func (t *Terminal) Cursor() (row, col int) { return t.y, t.x }

func (t *Terminal) onAlt() bool { return t.screen == &t.alt }

// mainCursor is where the main screen's cursor is, or will be when the alternate screen is left.
func (t *Terminal) mainCursor() *cursor {
	if t.onAlt() {
		return &t.main.saved
	}
	return &t.cursor
}

func (t *Terminal) show(p []byte) {
	if t.displayOn {
		t.display = append(t.display, p...)
	}
}

func (t *Terminal) showString(s string) {
	if t.displayOn {
		t.display = append(t.display, s...)
	}
}

// showCursor moves viewers' cursors to ours. It stands in for moves that depend on origin mode, which viewers
// never enter because it cannot be left without moving the cursor.
func (t *Terminal) showCursor() {
	if t.displayOn {
		t.display = appendMove(t.display, t.x, t.y)
	}
}
