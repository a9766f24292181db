package wire

import "github.com/porthole-mcp/porthole/platform"

// MaxInput bounds one input or command, and all the input that waits for a program to read it.
const MaxInput = 10 << 20

// Hello is the first frame of every connection. Its shape never changes.
type Hello struct {
	Version      int      `json:"version"`
	Capabilities []string `json:"capabilities"`
}

// Op is what a request asks for.
type Op string

// The operations, with the fields of Request that each reads. Every reply has Status.
const (
	OpStatus Op = "status" // Probe, Ports, Flush
	OpWatch  Op = "watch"  // Events, Output, TimeoutMS: answers once a counter has passed the given one
	OpInput  Op = "input"  // Data, By, IfInputs
	OpRun    Op = "run"    // Data, By: hands a command to an idle prompt, or answers Busy. TimeoutMS: waits for its end
	OpView   Op = "view"   // From
	OpScreen Op = "screen" //
	OpRaw    Op = "raw"    // From
	OpResize Op = "resize" // Size, Force
	OpAsk    Op = "ask"    // Data: a message for the person, shown until they finish a line
	OpAttach Op = "attach" // Viewer
	OpTie    Op = "tie"    // the terminal ends with this connection
	OpClose  Op = "close"  // Signal: answers when the process tree is gone
)

// Request is one call to a holder.
type Request struct {
	Op        Op      `json:"op"`
	Keep      bool    `json:"keep,omitempty"` // another request may follow, and a watch outlasts its client
	Probe     bool    `json:"probe,omitempty"`
	Ports     bool    `json:"ports,omitempty"`
	Command   int64   `json:"command,omitempty"` // fills Status.Asked
	Flush     bool    `json:"flush,omitempty"`   // bring the files up to date first
	Events    int64   `json:"events,omitempty"`
	Output    *int64  `json:"output,omitempty"` // nil: output alone wakes nobody
	TimeoutMS int64   `json:"timeout_ms,omitempty"`
	Data      []byte  `json:"data,omitempty"`
	By        string  `json:"by,omitempty"`
	IfInputs  *int64  `json:"if_inputs,omitempty"` // Busy unless Status.Inputs is still this
	From      int64   `json:"from,omitempty"`
	Size      Size    `json:"size,omitzero"`
	Force     bool    `json:"force,omitempty"` // resize even if a window owns the size
	Viewer    *Viewer `json:"viewer,omitempty"`
	Signal    string  `json:"signal,omitempty"`
}

// Reply answers a Request.
type Reply struct {
	Error     string   `json:"error,omitempty"`
	Status    Status   `json:"status"`
	Kept      bool     `json:"kept,omitempty"` // the holder will read another request
	Busy      Busy     `json:"busy,omitempty"`
	Discarded int      `json:"discarded,omitempty"` // bytes of queued input that an interrupt overtook
	Started   *Command `json:"started,omitempty"`   // by a run; if it has ended, Status.Asked and View are set
	View      *View    `json:"view,omitempty"`
	Screen    *Screen  `json:"screen,omitempty"`
	Raw       *Raw     `json:"raw,omitempty"`
}

// Busy says why a request changed nothing.
type Busy string

// The reasons for Busy.
const (
	BusyRunning  Busy = "running"  // the shell is not at a prompt that we know of
	BusySettling Busy = "settling" // a prompt is on its way: ask again
	BusyTyped    Busy = "typed"    // there is text at the prompt
	BusyWindow   Busy = "window"   // a window owns the size
)

// Size is a screen's size in cells.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// Viewer introduces a window or a browser tab.
type Viewer struct {
	Size   Size   `json:"size"`
	Window bool   `json:"window,omitempty"` // a native window or `porthole attach`, not the page
	Token  string `json:"token,omitempty"`  // proves to a launcher that its window has opened
}

// View is the part of the transcript that is not on disk.
type View struct {
	Line int64  `json:"line"` // the number of Text's first line
	Text string `json:"text"` // its last line has no line feed
	// Whole is true if nothing that was asked for is on disk.
	Whole bool `json:"whole,omitempty"`
	// Adjoins is true if Text goes on exactly where the disk ends.
	Adjoins bool `json:"adjoins,omitempty"`
	// Segment and Size are the newest history file (-1 for none) and its length.
	Segment int64 `json:"segment"`
	Size    int64 `json:"size"`
}

// Screen is what a window shows.
type Screen struct {
	Rows        []string `json:"rows"`
	Highlighted []int    `json:"highlighted,omitempty"`
	CursorRow   int      `json:"cursor_row"`
	CursorCol   int      `json:"cursor_col"`
}

// Raw is the newest output as the program wrote it. Next counts bytes since the terminal began.
type Raw struct {
	Data []byte `json:"data"`
	Next int64  `json:"next"`
	Lost int64  `json:"lost,omitempty"` // bytes asked for that are no longer kept
}

// Spec is what a new holder reads from its creator, which it answers with a Reply.
type Spec struct {
	Dir               string           `json:"dir"`
	Record            Record           `json:"record"`
	Command           platform.Command `json:"command"`
	Secret            string           `json:"secret"`              // in the marks of an integrated shell
	NameLock          string           `json:"name_lock,omitempty"` // the file that the creator has locked for the name
	HistoryBytes      int64            `json:"history_bytes"`
	MemoryLines       int              `json:"memory_lines"`
	KillOnWindowClose bool             `json:"kill_on_window_close"`
}
