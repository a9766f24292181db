package proctable

import (
	"bytes"
	"encoding/binary"
	"net"
	"testing"

	"golang.org/x/sys/windows"
)

func TestTheSystemsTableHasAListener(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := binary.BigEndian.AppendUint16([]byte{127, 0, 0, 1}, uint16(listener.Addr().(*net.TCPAddr).Port))
	if !bytes.Contains(listeners(windows.AF_INET, 24), address) {
		t.Error("the system's table lacks the port")
	}
}
