// Package wire is the protocol between a terminal's holder and its clients.
//
// A frame is a type byte, a big-endian 32-bit length and that many bytes. The holder opens with
// Hello, which lists what it can do. The client sends a Request and gets a Reply, and may go on like that if it has set Keep.
// After an attach the connection is a viewer's stream.
//
// Holders of old releases keep running, so changes only add: peers ignore unknown fields and
// frames, and a new operation is announced in Hello.Capabilities.
package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"sync"
)

// Version is the protocol's version, and that of the files in a terminal's directory.
const Version = 1

// MaxFrame bounds a frame's payload.
const MaxFrame = 32 << 20

const smallFrame = 4 << 10

// Type says what a frame holds.
type Type byte

// The frame types.
const (
	TypeHello   Type = 'H' // Hello, from the holder
	TypeRequest Type = 'Q' // Request
	TypeReply   Type = 'R' // Reply
	TypeData    Type = 'D' // raw bytes: the display to a viewer, keys from it
	TypeSize    Type = 'S' // Size: the terminal's to a viewer, the window's from it
	TypeExit    Type = 'X' // Status, last to a viewer
	TypeDetach  Type = 'B' // empty: the viewer leaves on purpose; its window was not closed
	TypeAlive   Type = 'A' // empty: sending it tells the holder whether a request's client is still there
)

// Conn reads and writes frames. One goroutine may read while any number write.
type Conn struct {
	io.Closer
	in  *bufio.Reader
	buf []byte

	writing sync.Mutex
	out     io.Writer
}

// NewConn frames a connection.
func NewConn(c io.ReadWriteCloser) *Conn {
	return &Conn{Closer: c, in: bufio.NewReader(c), out: c}
}

// Read returns the next frame. The payload is valid until the next call.
func (c *Conn) Read() (Type, []byte, error) {
	var header [5]byte
	if _, err := io.ReadFull(c.in, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(header[1:])
	if size > MaxFrame {
		return 0, nil, fmt.Errorf("a frame of %d bytes is over the limit of %d", size, MaxFrame)
	}
	if int(size) > cap(c.buf) || cap(c.buf) > 1<<20 {
		c.buf = make([]byte, size)
	}
	payload := c.buf[:size]
	_, err := io.ReadFull(c.in, payload)
	return Type(header[0]), payload, err
}

// Receive decodes the next frame of the given type, passing over any other.
func (c *Conn) Receive(want Type, into any) error {
	for {
		got, payload, err := c.Read()
		if err != nil {
			return err
		}
		if got == want {
			if cap(c.buf) > smallFrame {
				c.buf = nil // the connection may now lie idle
			}
			return json.Unmarshal(payload, into)
		}
	}
}

// Write sends one frame.
func (c *Conn) Write(t Type, payload []byte) error {
	if len(payload) > MaxFrame {
		return fmt.Errorf("a frame of %d bytes is over the limit of %d", len(payload), MaxFrame)
	}
	frame := binary.BigEndian.AppendUint32([]byte{byte(t)}, uint32(len(payload)))
	if len(payload) <= smallFrame {
		frame, payload = append(frame, payload...), nil // one wake-up for a keystroke or a reply
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(frame)
	if err == nil && len(payload) > 0 {
		_, err = c.out.Write(payload)
	}
	return err
}

// Send sends a message as JSON.
func (c *Conn) Send(t Type, message any) error {
	var payload bytes.Buffer
	encoder := json.NewEncoder(&payload)
	encoder.SetEscapeHTML(false) // six bytes for each "<" could overflow a frame
	if err := encoder.Encode(message); err != nil {
		return err
	}
	return c.Write(t, payload.Bytes()[:payload.Len()-1])
}
