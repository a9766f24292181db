package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/coder/websocket"
)

const (
	token    = "a-token-for-the-benchmark-only-0123456789"
	listPath = "/api/page/terminals"
)

type webServer struct {
	*exec.Cmd
	url string
}

func (r *rig) serve() *webServer {
	s := &webServer{Cmd: r.command(r.program, "serve")}
	s.Env = slices.Concat(r.env, []string{"REST_PORT=0", "PORTHOLE_TOKEN=" + token})
	messages := bufio.NewReader(must(s.StderrPipe()))
	check(s.Start())
	atEnd(func() { _ = s.Process.Kill() })
	must(fmt.Sscanf(must(messages.ReadString('\n')), "porthole: REST is at %s", &s.url))
	go func() { _, _ = io.Copy(os.Stderr, messages) }()
	return s
}

// open connects as a browser's tab does, and returns once it has had a message.
func (s *webServer) open(path string) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), stepPatience)
	defer cancel()
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}}
	tab, _, err := websocket.Dial(ctx, s.url+path, options) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return nil, err
	}
	tab.SetReadLimit(-1)
	_, _, err = tab.Read(ctx)
	return tab, err
}

// measurePageList finds what an open list costs while nothing happens, which shows any polling.
func (r *rig) measurePageList() {
	server, holders := r.serve(), r.holders()
	tab := must(server.open(listPath))
	go func() {
		for err := error(nil); err == nil; {
			_, _, err = tab.Read(context.Background())
		}
	}()
	time.Sleep(2 * restTime)
	reportCPU(fmt.Sprintf("CPU with the page's list open on %d idle terminals", len(holders)), append(holders, server.Process.Pid), 2)
	_ = tab.CloseNow()
}
