package platform

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
)

// pipeFile holds the name of the directory's pipe, so that every spelling of the directory leads to it.
const pipeFile = "pipe"

// Listen opens the local endpoint that belongs to a private directory.
func Listen(dir string) (net.Listener, error) {
	listener, err := listenPipe(newPipeName())
	if err != nil {
		return nil, err
	}
	if err := WriteAtomic(filepath.Join(dir, pipeFile), []byte(listener.name)); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// Dial connects to the endpoint of a directory.
func Dial(ctx context.Context, dir string) (net.Conn, error) {
	path := filepath.Join(dir, pipeFile)
	name, err := ReadShared(path)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(string(name), pipePrefix) {
		return nil, fmt.Errorf("%s does not name a pipe of Porthole's", path)
	}
	return dialPipe(ctx, string(name))
}

// Unlisten closes the listener and removes what it left in the directory.
func Unlisten(listener io.Closer, dir string) {
	_ = listener.Close()
	_ = os.Remove(filepath.Join(dir, pipeFile))
}
