package wire

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
)

type stream struct {
	io.Reader
	io.Writer
}

func (stream) Close() error { return nil }

func over(buffer *bytes.Buffer) *Conn { return NewConn(stream{buffer, buffer}) }

func TestFramesOfConcurrentWritersStayWhole(t *testing.T) {
	var sent bytes.Buffer
	conn, sizes := over(&sent), []int{0, 1, 506, 507, 508, 4096, 70_000}
	var writers sync.WaitGroup
	for i, size := range sizes {
		writers.Go(func() {
			for range 20 {
				_ = conn.Write(Type(i), bytes.Repeat([]byte{byte(i)}, size))
			}
		})
	}
	writers.Wait()
	reader := NewConn(stream{Reader: iotest.HalfReader(&sent)})
	for range 20 * len(sizes) {
		kind, payload, err := reader.Read()
		if err != nil || !bytes.Equal(payload, bytes.Repeat([]byte{byte(kind)}, sizes[kind])) {
			t.Fatalf("a frame of type %d has %d bytes, %v", kind, len(payload), err)
		}
	}
}

func TestAFrameIsBoundedBothWays(t *testing.T) {
	var sent bytes.Buffer
	if err := over(&sent).Write(TypeData, make([]byte, MaxFrame+1)); err == nil || sent.Len() > 0 {
		t.Errorf("wrote %d bytes, %v", sent.Len(), err)
	}
	if _, _, err := over(bytes.NewBufferString("D\x02\x00\x00\x01")).Read(); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("read: %v", err)
	}
}

func TestTheLargestMessagesFitAFrame(t *testing.T) {
	for _, message := range []any{Request{Data: make([]byte, MaxInput)}, Reply{View: &View{Text: strings.Repeat(`<"`, 6<<20)}}} {
		if err := NewConn(stream{Writer: io.Discard}).Send(TypeReply, message); err != nil {
			t.Errorf("%T: %v", message, err)
		}
	}
}

func TestWhatALaterReleaseAddsIsPassedOver(t *testing.T) {
	conn := over(new(bytes.Buffer))
	err := errors.Join(conn.Write('?', []byte("not JSON")), conn.Write(TypeReply, []byte(`{"novel":[1],"status":{"id":"a","novel":{}}}`)))
	var reply Reply
	if err = errors.Join(err, conn.Receive(TypeReply, &reply)); err != nil || reply.Status.ID != "a" {
		t.Errorf("%+v, %v", reply, err)
	}
}

func FuzzFrames(f *testing.F) {
	f.Add(recording(f, "client"))
	f.Add(recording(f, "holder"))
	f.Add([]byte("R\x00\x00\x00\x04nullD\x00\x00\x00\x00Q\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var again bytes.Buffer
		for conn := over(bytes.NewBuffer(data)); ; {
			kind, payload, err := conn.Read()
			if err != nil {
				break
			}
			if err := over(&again).Write(kind, payload); err != nil {
				t.Fatal(err)
			}
			if once, err := recode(kind, payload); err == nil {
				if twice, err := recode(kind, once); err != nil || !bytes.Equal(once, twice) {
					t.Fatalf("%s became %s, %v", once, twice, err)
				}
			}
		}
		if !bytes.HasPrefix(data, again.Bytes()) {
			t.Fatal("the frames read are not those that were sent")
		}
	})
}
