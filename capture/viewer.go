package capture

import (
	"context"
	"encoding/json"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

// Viewer is a live view of a terminal: recent scrollback and the screen, then the stream.
// One that reads too slowly misses output and is brought up to date; it never holds anybody up.
type Viewer struct {
	conn *wire.Conn
	// Status is the terminal at the moment of attaching.
	Status wire.Status
}

// Update is one of: bytes to draw, the terminal's new size, or its end.
type Update struct {
	Display []byte // valid until the next call of Next
	Size    *wire.Size
	Exit    *wire.Status
}

// Attach starts viewing. ctx bounds only the attaching.
func (t *Terminal) Attach(ctx context.Context, viewer wire.Viewer) (*Viewer, error) {
	conn, reply, err := t.open(ctx, wire.Request{Op: wire.OpAttach, Viewer: &viewer})
	if err != nil {
		return nil, err
	}
	return &Viewer{conn: conn.Conn, Status: reply.Status}, nil
}

// Next waits for an update. An error before one with Exit means that the holder is lost.
func (v *Viewer) Next() (update Update, err error) {
	for {
		kind, payload, err := v.conn.Read()
		switch {
		case err != nil:
			return update, err
		case kind == wire.TypeData:
			return Update{Display: payload}, nil
		case kind == wire.TypeSize:
			err = json.Unmarshal(payload, &update.Size)
			return update, err
		case kind == wire.TypeExit:
			err = json.Unmarshal(payload, &update.Exit)
			return update, err
		}
	}
}

// Write sends the person's keys. The terminal takes this viewer's size.
func (v *Viewer) Write(keys []byte) (int, error) {
	if err := v.conn.Write(wire.TypeData, keys); err != nil {
		return 0, err
	}
	return len(keys), nil
}

// Resize says that the person has resized the window. The terminal takes that size.
func (v *Viewer) Resize(size wire.Size) error { return v.conn.Send(wire.TypeSize, size) }

// Detach leaves on purpose, which unlike Close never counts as closing a window.
func (v *Viewer) Detach() error {
	_ = v.conn.Write(wire.TypeDetach, nil)
	return v.conn.Close()
}

// Close drops the connection and wakes Next.
func (v *Viewer) Close() error { return v.conn.Close() }
