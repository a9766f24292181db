// Package handshake tries an MCP server as a client would.
package handshake

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/version"
)

const (
	handshakeLimit = 30 * time.Second // npx may have to download first
	exitLimit      = 2 * time.Second
	maxReply       = 4 << 20
	maxComplaint   = 2000
)

// Try starts an MCP server, initializes it and lists its tools. It returns the server's version.
func Try(ctx context.Context, dir string, line, env []string) (string, error) {
	ctx, stop := context.WithTimeout(ctx, handshakeLimit)
	defer stop()
	server := exec.CommandContext(ctx, line[0], line[1:]...)
	var complaint head
	server.Dir, server.Env, server.Stderr, server.WaitDelay = dir, env, &complaint, exitLimit
	requests, err := server.StdinPipe()
	if err != nil {
		return "", err
	}
	replies, err := server.StdoutPipe()
	if err != nil {
		return "", err
	}
	// Closing its input is how a client ends a server; it is killed if that takes longer than WaitDelay.
	server.Cancel = func() error { return errors.Join(requests.Close(), replies.Close()) }
	if err := server.Start(); err != nil {
		return "", fmt.Errorf("%s does not start: %w", line[0], errors.Unwrap(err))
	}
	serverVersion, err := converse(requests, replies)
	if err != nil && ctx.Err() != nil {
		err = errors.New("gave no answer in time")
	}
	stop()
	_ = server.Wait()
	if err == nil {
		return serverVersion, nil
	}
	if said := strings.Join(strings.Fields(string(complaint)), " "); said != "" {
		err = fmt.Errorf("%w: %s", err, said)
	}
	return "", fmt.Errorf("%s %w", line[0], err)
}

func converse(requests io.Writer, replies io.Reader) (string, error) {
	lines := bufio.NewScanner(replies)
	lines.Buffer(nil, maxReply)
	// A failed write needs no check: the server has ended, which the next read shows.
	fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",`+
		`"capabilities":{},"clientInfo":{"name":"porthole-doctor","version":%q}}}`+"\n", version.String())
	hello, err := readReply(lines, 1)
	if err != nil {
		return "", err
	}
	if name := hello.ServerInfo.Name; !strings.EqualFold(name, "porthole") {
		return "", fmt.Errorf("answers as %q, not as Porthole", name)
	}
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	list, err := readReply(lines, 2)
	if err == nil && len(list.Tools) == 0 {
		err = errors.New("offers no tools")
	}
	return hello.ServerInfo.Version, err
}

type rpcResult struct {
	ServerInfo struct{ Name, Version string }
	Tools      []struct{}
}

func readReply(lines *bufio.Scanner, id float64) (rpcResult, error) {
	for lines.Scan() {
		var reply struct {
			ID     any
			Method string
			Result rpcResult
			Error  *struct{ Message string }
		}
		switch err := json.Unmarshal(lines.Bytes(), &reply); {
		case strings.TrimSpace(lines.Text()) == "":
		case err != nil:
			return rpcResult{}, fmt.Errorf("printed %.80q where a client expects JSON-RPC", lines.Text())
		case reply.ID != any(id) || reply.Method != "":
		case reply.Error != nil:
			return rpcResult{}, fmt.Errorf("refused the handshake: %s", reply.Error.Message)
		default:
			return reply.Result, nil
		}
	}
	return rpcResult{}, errors.New("ended before it answered")
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxComplaint-len(*h))]...)
	return len(p), nil
}
