package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/gorilla/mux"

	"github.com/porthole-mcp/porthole/capture"
)

const (
	// A tab has at most undrawnLimit bytes and one frame to draw. Beyond that we stop reading, and the
	// holder drops output and later sends the present screen.
	undrawnLimit = 64 << 10
	frameLimit   = 16 << 10
	behindFor    = 250 * time.Millisecond
	storedLines  = 5000
)

// viewMessage is a text frame, in either direction; page/src/stream.ts is the other end.
// Binary frames are output one way and the person's keys the other.
type viewMessage struct {
	Type    string `json:"type"`
	Live    bool   `json:"live,omitempty"`    // start
	Cols    int    `json:"cols,omitempty"`    // size, resize
	Rows    int    `json:"rows,omitempty"`    // size, resize
	Message string `json:"message,omitempty"` // error
	Bytes   int64  `json:"bytes,omitempty"`   // ack
	Text    string `json:"text,omitempty"`    // input
}

// view shows one terminal in one tab.
type view struct {
	conn     *websocket.Conn
	terminal *capture.Terminal
	viewer   atomic.Pointer[capture.Viewer] // nil for a terminal that has ended

	undrawn  atomic.Int64
	drawn    chan struct{}
	lastFull atomic.Pointer[time.Time] // when undrawn last reached its limit
}

func (p *page) serveView(ctx context.Context, conn *websocket.Conn, r *http.Request) {
	conn.SetReadLimit(capture.MaxInput)
	terminal, err := p.find(mux.Vars(r)["id"])
	if err == nil {
		v := &view{conn: conn, terminal: terminal, drawn: make(chan struct{}, 1)}
		err = v.show(ctx)
	}
	last := viewMessage{Type: "end"}
	if _, gone := errors.AsType[*capture.NotFoundError](err); err != nil && !gone {
		last = viewMessage{Type: "error", Message: err.Error()}
	}
	if wsjson.Write(ctx, conn, last) == nil {
		_ = conn.Close(websocket.StatusNormalClosure, "")
	}
}

// show returns nil once the tab has all that the terminal will ever print.
func (v *view) show(ctx context.Context) error {
	err := v.attach(ctx)
	if _, ended := errors.AsType[*capture.EndedError](err); err != nil && !ended {
		return err
	}
	showing, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		v.listen(ctx)
		cancel()
		if viewer := v.viewer.Load(); viewer != nil {
			viewer.Close()
		}
	}()
	var shown *capture.Viewer
	for shown != v.viewer.Load() {
		shown = v.viewer.Load()
		if err := v.stream(showing, shown); !errors.Is(err, errDetached) {
			return err
		}
	}
	return v.showStored(showing)
}

// attach replaces the viewer with one that starts at the present screen. It has no size: looking never resizes.
func (v *view) attach(ctx context.Context) error {
	viewer, err := v.terminal.Attach(ctx, capture.ViewerInfo{})
	if err != nil {
		return err
	}
	if old := v.viewer.Swap(viewer); old != nil {
		old.Close()
	}
	return nil
}

var errDetached = errors.New("the connection to the terminal was lost")

func (v *view) stream(ctx context.Context, viewer *capture.Viewer) error {
	err := wsjson.Write(ctx, v.conn, viewMessage{Type: "start", Live: true})
	for err == nil {
		update, lost := viewer.Next()
		switch {
		case lost != nil:
			return errDetached
		case update.Exit != nil:
			return nil
		case update.Size != nil:
			err = wsjson.Write(ctx, v.conn, viewMessage{Type: "size", Cols: update.Size.Cols, Rows: update.Size.Rows})
		}
		for frame := range slices.Chunk(update.Display, frameLimit) {
			if v.viewer.Load() != viewer {
				return errDetached
			}
			if err := v.draw(ctx, frame); err != nil {
				return err
			}
		}
	}
	return err
}

func (v *view) showStored(ctx context.Context) error {
	transcript, status, err := v.terminal.Transcript(ctx, 0)
	if err != nil {
		return err
	}
	if status.State == capture.Running {
		return errDetached
	}
	if err = wsjson.Write(ctx, v.conn, viewMessage{Type: "start"}); err != nil {
		return err
	}
	text := []byte("\x1b[?25l")
	scanErr := transcript.Scan(transcript.End()-storedLines, capture.AllLines, func(_ int64, line []byte) bool {
		if text = append(append(text, line...), "\r\n"...); len(text) >= frameLimit {
			err, text = v.draw(ctx, text), text[:0]
		}
		return err == nil
	})
	return errors.Join(scanErr, err, v.draw(ctx, text))
}

// draw sends output at the pace at which the tab draws it.
func (v *view) draw(ctx context.Context, frame []byte) error {
	for v.undrawn.Load() >= undrawnLimit {
		select {
		case <-v.drawn:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if v.undrawn.Add(int64(len(frame))) >= undrawnLimit {
		v.lastFull.Store(new(time.Now()))
	}
	return v.conn.Write(ctx, websocket.MessageBinary, frame)
}

// isBehind reports whether output waits for the tab.
func (v *view) isBehind() bool {
	full := v.lastFull.Load()
	return v.undrawn.Load() >= undrawnLimit || full != nil && time.Since(*full) < behindFor
}

// listen handles the tab's messages until it leaves. A failed write to the viewer needs no answer
// here: the stream ends for the same cause.
func (v *view) listen(ctx context.Context) {
	for {
		kind, data, err := v.conn.Read(ctx)
		var message viewMessage
		if err != nil || kind == websocket.MessageText && json.Unmarshal(data, &message) != nil {
			return
		}
		switch viewer := v.viewer.Load(); {
		case message.Type == "ack":
			v.undrawn.Add(-message.Bytes)
			select {
			case v.drawn <- struct{}{}:
			default:
			}
		case viewer == nil:
		case kind == websocket.MessageBinary:
			v.typeKeys(ctx, viewer, data)
		case message.Type == "resize":
			_ = viewer.Resize(capture.Size{Cols: message.Cols, Rows: message.Rows})
		case message.Type == "input":
			_ = viewer.Resize(capture.Size{}) // a viewer without a size imposes none
			v.typeKeys(ctx, viewer, []byte(message.Text))
		}
	}
}

// typeKeys skips a flood's backlog at Ctrl-C, which on a slow link would go on scrolling for seconds.
func (v *view) typeKeys(ctx context.Context, viewer *capture.Viewer, keys []byte) {
	if string(keys) != "\x03" || !v.isBehind() {
		_, _ = viewer.Write(keys)
		return
	}
	// Not through the viewer: closing it could lose what it has just written.
	if _, err := v.terminal.Input(ctx, keys, capture.ByPerson); err == nil {
		_ = v.attach(ctx) // the old viewer stays if this fails
	}
}
