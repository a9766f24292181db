package proctable

import (
	"net"
	"os"
	"slices"
	"testing"
)

func TestMacOSShowsArgumentsAndPorts(t *testing.T) {
	if got := arguments(os.Getpid()); !slices.Equal(got, os.Args) {
		t.Errorf("arguments are %q, want %q", got, os.Args)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if got, want := ListeningPorts([]int{os.Getpid(), os.Getppid()}), listener.Addr().(*net.TCPAddr).Port; !slices.Contains(got, want) {
		t.Errorf("ports are %v, want %d", got, want)
	}
}
