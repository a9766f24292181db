package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/gorilla/mux"

	"github.com/porthole-mcp/porthole/internal/capture"
	"github.com/porthole-mcp/porthole/internal/capture/history"
	"github.com/porthole-mcp/porthole/internal/capture/wire"
)

const (
	// A tab has at most undrawnLimit bytes and one frame to draw. Beyond that we stop reading, and the
	// holder drops output and later sends the present screen.
	undrawnLimit = 64 << 10
	frameLimit   = 16 << 10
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
	conn    *websocket.Conn
	undrawn atomic.Int64
	drawn   chan struct{}
}

func (p *page) serveView(ctx context.Context, conn *websocket.Conn, r *http.Request) {
	conn.SetReadLimit(wire.MaxInput)
	v := &view{conn: conn, drawn: make(chan struct{}, 1)}
	terminal, err := p.find(mux.Vars(r)["id"])
	if err == nil {
		err = v.show(ctx, terminal)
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
func (v *view) show(ctx context.Context, terminal *capture.Terminal) error {
	// No size: looking never resizes.
	viewer, err := terminal.Attach(ctx, wire.Viewer{})
	_, ended := errors.AsType[*capture.EndedError](err)
	if err != nil && !ended {
		return err
	}
	showing, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		v.listen(ctx, viewer)
	}()
	if !ended {
		defer viewer.Close()
		context.AfterFunc(showing, func() { viewer.Close() })
		if err := v.stream(showing, viewer); !errors.Is(err, errHolderGone) {
			return err
		}
	}
	return v.showStored(showing, terminal)
}

var errHolderGone = errors.New("the connection to the terminal was lost")

func (v *view) stream(ctx context.Context, viewer *capture.Viewer) error {
	err := wsjson.Write(ctx, v.conn, viewMessage{Type: "start", Live: true})
	for err == nil {
		update, lost := viewer.Next()
		switch {
		case lost != nil:
			return errHolderGone
		case update.Exit != nil:
			return nil
		case update.Size != nil:
			err = wsjson.Write(ctx, v.conn, viewMessage{Type: "size", Cols: update.Size.Cols, Rows: update.Size.Rows})
		default:
			err = v.draw(ctx, update.Display)
		}
	}
	return err
}

func (v *view) showStored(ctx context.Context, terminal *capture.Terminal) error {
	transcript, status, err := terminal.Transcript(ctx, 0)
	if err != nil {
		return err
	}
	if status.State == wire.Running {
		return errHolderGone
	}
	if err = wsjson.Write(ctx, v.conn, viewMessage{Type: "start"}); err != nil {
		return err
	}
	text := []byte("\x1b[?25l")
	scanErr := transcript.Scan(transcript.End()-storedLines, history.All, func(_ int64, line []byte) bool {
		if text = append(append(text, line...), "\r\n"...); len(text) >= frameLimit {
			err, text = v.draw(ctx, text), text[:0]
		}
		return err == nil
	})
	return errors.Join(scanErr, err, v.draw(ctx, text))
}

// draw sends output at the pace at which the tab draws it.
func (v *view) draw(ctx context.Context, display []byte) error {
	for frame := range slices.Chunk(display, frameLimit) {
		for v.undrawn.Load() >= undrawnLimit {
			select {
			case <-v.drawn:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		v.undrawn.Add(int64(len(frame)))
		if err := v.conn.Write(ctx, websocket.MessageBinary, frame); err != nil {
			return err
		}
	}
	return nil
}

// listen handles the tab's messages until it leaves. viewer is nil for a terminal that has ended.
// A failed write to it needs no answer here: the stream ends for the same cause.
func (v *view) listen(ctx context.Context, viewer *capture.Viewer) {
	for {
		kind, data, err := v.conn.Read(ctx)
		var message viewMessage
		if err != nil || kind == websocket.MessageText && json.Unmarshal(data, &message) != nil {
			return
		}
		switch {
		case message.Type == "ack":
			v.undrawn.Add(-message.Bytes)
			select {
			case v.drawn <- struct{}{}:
			default:
			}
		case viewer == nil:
		case kind == websocket.MessageBinary:
			_, _ = viewer.Write(data)
		case message.Type == "resize":
			_ = viewer.Resize(wire.Size{Cols: message.Cols, Rows: message.Rows})
		case message.Type == "input":
			_ = viewer.Resize(wire.Size{}) // a viewer without a size imposes none
			_, _ = viewer.Write([]byte(message.Text))
		}
	}
}
