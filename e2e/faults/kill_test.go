//go:build linux

package faults

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

const (
	counter = `i=0; until [ -e stop ]; do for _ in {1..20}; do echo n $((++i)); done; sleep 0.05; done; echo $i > total-$PORTHOLE_SESSION`
	token   = "a-token-for-these-tests-only-0123456789"
)

// moment sleeps for a random time, short ones being as likely as long ones.
func moment() { time.Sleep(rand.N(time.Millisecond << rand.N(9))) }

func TestKillingClientsLosesNothing(t *testing.T) {
	testkit.Program(t, "xterm")
	w := newWorld(t, "DISPLAY="+startXvfb(t), "PORTHOLE_TERMINAL=xterm", "PORTHOLE_TOKEN="+token, "REST_PORT=0", "AUTO_START_TERMINAL_UI=false")
	reader := new(pager)
	victims := map[string]func(*world, string){"mcp": reader.killMCP, "relay": killRelay, "window": killWindow, "web": killWeb}
	terminals := map[string]capture.Record{}
	for name := range victims {
		terminals[name] = w.create(name)
		w.porthole("send", name, counter)
	}
	rounds, started := scale(6, 250), time.Now()
	var killers sync.WaitGroup
	for name, kill := range victims {
		killers.Go(func() {
			t.Run(name, func(t *testing.T) {
				own := *w
				own.T = t
				for range rounds {
					kill(&own, terminals[name].ID)
				}
			})
		})
	}
	killers.Wait()
	w.touch("stop")

	lines := 0
	for name, record := range terminals {
		w.porthole("wait", name)
		total := must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(w.dir, "total-"+record.ID)))))))
		w.expectCount(name, total)
		w.works(name)
		testkit.Eventually(t, "the killed viewers to be forgotten", func() bool { return !w.info(record.ID).Attached })
		if lines += total; name == "mcp" {
			reader.finish(w, record.ID, total)
		}
	}
	if !t.Failed() {
		w.figure("%d kills in %v while %d terminals printed %d lines: none lost or repeated", rounds*len(victims), time.Since(started).Round(time.Second), len(terminals), lines)
	}
}

func startXvfb(t *testing.T) (display string) {
	w := newWorld(t)
	xvfb := w.command(t.Context(), testkit.Program(t, "Xvfb"), "-displayfd", "1", "-noreset", "-nolisten", "tcp")
	xvfb.Cancel = func() error { return xvfb.Process.Signal(syscall.SIGTERM) }
	output := must(xvfb.StdoutPipe())
	w.check(xvfb.Start())
	t.Cleanup(func() { _ = xvfb.Wait() })
	_, err := fmt.Fscanln(output, &display)
	w.check(err)
	return ":" + display
}

// pager is an agent that reads on from its cursor, whichever server gave it.
type pager struct {
	cursor int64
	last   int
}

func (p *pager) read(w *world, c *client, id string) (serving bool) {
	text, err := c.call("terminal_get_output", map[string]any{"session_id": id, "since": p.cursor, "lines": 1000})
	if errors.Is(err, errGone) {
		return false
	}
	var page tools.Output
	if w.check(errors.Join(err, json.Unmarshal([]byte(text), &page))); !page.Success {
		w.Fatal(text)
	}
	finished := strings.SplitAfter(page.Output, "\n")[:page.Cursor-p.cursor]
	p.cursor = page.Cursor
	p.last, err = countOn(p.last, strings.Join(finished, ""))
	w.check(err)
	return true
}

func (p *pager) killMCP(w *world, id string) {
	c := w.startMCP()
	defer c.kill()
	if rand.N(4) > 0 && !p.read(w, c, id) { // or else the kill may come during the start
		w.Fatal("the server ended by itself")
	}
	go func() {
		moment()
		_ = c.Process.Kill()
	}()
	for p.read(w, c, id) {
	}
}

func (p *pager) finish(w *world, id string, total int) {
	c := w.startMCP()
	defer c.kill()
	for before := -1; p.last > before; p.read(w, c, id) {
		before = p.last
	}
	if p.last != total {
		w.Errorf("paging gave %d of %d lines", p.last, total)
	}
}

// killRelay finds the relay by the terminal's id and this world's own folder among its arguments.
func killRelay(w *world, id string) {
	w.porthole("open", "--another", id)
	for _, path := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		line, _ := os.ReadFile(path)
		if args := strings.Split(string(line), "\x00"); args[0] == w.program && slices.Contains(args, id) && slices.Contains(args, w.home) {
			relay := must(os.FindProcess(must(strconv.Atoi(strings.Split(path, "/")[2]))))
			moment()
			w.check(relay.Kill())
			w.awaitEnd(relay.Pid)
			return
		}
	}
	w.Fatal("the window has no relay")
}

func killWindow(w *world, id string) {
	testkit.Eventually(w, "the last window's viewer to go", func() bool { return !w.info(id).Attached })
	xterm := w.command(w.Context(), "xterm", "-geometry", fmt.Sprintf("%dx%d", 30+rand.N(100), 5+rand.N(40)), "-e", w.program, "attach", id)
	w.check(xterm.Start())
	if rand.N(4) > 0 {
		testkit.Eventually(w, "the window", func() bool { return w.info(id).Attached })
	}
	moment()
	w.check(xterm.Process.Kill())
	_ = xterm.Wait()
}

func (w *world) startWeb() (url string, kill func()) {
	server := w.command(w.Context(), w.program, "serve")
	messages := bufio.NewReader(must(server.StderrPipe()))
	w.check(server.Start())
	first, _ := messages.ReadString('\n')
	if _, err := fmt.Sscanf(first, "porthole: REST is at %s", &url); err != nil {
		w.Fatal(first)
	}
	return url, func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
}

// killWeb kills a server that streams the terminal to a tab.
func killWeb(w *world, id string) {
	url, kill := w.startWeb()
	defer kill()
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}}
	tab, _, err := websocket.Dial(w.Context(), url+"/api/page/terminals/"+id, options) //nolint:bodyclose // Dial owns the body
	w.check(err)
	defer func() { _ = tab.CloseNow() }()
	for message := []byte{}; !strings.Contains(string(message), `"live":true`); {
		_, message, err = tab.Read(w.Context())
		w.check(err)
	}
	moment()
	kill()
}

func TestKillingACreatorNeverDoublesAName(t *testing.T) {
	w := newWorld(t)
	rounds := scale(10, 100)
	for round := range rounds {
		name := fmt.Sprint("name-", round)
		creator := w.command(t.Context(), w.program, "new", "--no-window", name)
		w.check(creator.Start())
		moment()
		_ = creator.Process.Kill()
		_ = creator.Wait()
		w.porthole("new", "--no-window", name)
		testkit.Eventually(t, "one terminal", func() bool { return strings.Count(w.porthole("ls"), name+" ") == 1 })
		w.works(name)
		w.porthole("kill", name)
	}
	w.figure("%d kills of a creator: one working terminal of that name each time", rounds)
}
