//go:build unix

package mcpserver_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
	"github.com/porthole-mcp/porthole/tools/mcpserver"
)

const serveFlag = "--serve-mcp"

// mcp-go has one stdio session a process, so each server is this binary again.
func TestMain(m *testing.M) {
	tools.Init()
	if len(os.Args) < 2 || os.Args[1] != serveFlag {
		os.Exit(m.Run())
	}
	service, err := tools.New(tools.Options{})
	if err == nil {
		err = mcpserver.ServeStdio(context.Background(), service, os.Stdin, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type object = map[string]any

type message struct {
	ID     int
	Method string
	Params object
	Result json.RawMessage
	Error  *struct{ Code int }
}

// client speaks JSON-RPC by hand, to send what well-behaved libraries do not.
type client struct {
	*testing.T
	home   string
	in     io.WriteCloser
	stop   func() (stderr string)
	lastID int

	mu       sync.Mutex
	received []message
}

func serve(t *testing.T, env ...string) *client {
	t.Helper()
	return serveAt(t, newHome(t), env...)
}

// serveAt starts a server in the home folder, as editors do.
func serveAt(t *testing.T, home string, env ...string) *client {
	t.Helper()
	c := &client{T: t, home: home}
	cmd := exec.Command(os.Args[0], serveFlag)
	cmd.Dir = home
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.home, "PORTHOLE_TERMINAL=none", "PORTHOLE_NOTIFY=off", "PORTHOLE_SHELL=" + testkit.Program(t, "bash")}, env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	c.in, _ = cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var reading sync.WaitGroup
	reading.Go(func() { c.collect(out) })
	c.stop = sync.OnceValue(func() string {
		c.in.Close()
		reading.Wait()
		if err := cmd.Wait(); err != nil {
			t.Errorf("the server ended with %v: %s", err, &stderr)
		}
		return stderr.String()
	})
	t.Cleanup(func() { c.stop() })
	return c
}

func (c *client) collect(out io.Reader) {
	for decoder := json.NewDecoder(out); decoder.More(); {
		var m message
		if err := decoder.Decode(&m); err != nil {
			c.Errorf("stdout has more than JSON-RPC: %v", err)
			return
		}
		c.mu.Lock()
		c.received = append(c.received, m)
		c.mu.Unlock()
	}
}

func (c *client) write(m object) {
	m["jsonrpc"] = "2.0"
	if err := json.NewEncoder(c.in).Encode(m); err != nil {
		c.Fatal(err)
	}
}

func (c *client) request(method string, params object) int {
	c.lastID++
	c.write(object{"id": c.lastID, "method": method, "params": params})
	return c.lastID
}

func (c *client) find(matches func(message) bool) (found []message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.received {
		if matches(m) {
			found = append(found, m)
		}
	}
	return found
}

func (c *client) await(what string, count int, matches func(message) bool) []message {
	c.Helper()
	testkit.Eventually(c, what, func() bool { return len(c.find(matches)) >= count })
	return c.find(matches)
}

func (c *client) result(id int) string {
	c.Helper()
	reply := c.await("a reply", 1, func(m message) bool { return m.ID == id && m.Method == "" })[0]
	if reply.Error != nil {
		c.Fatalf("request %d got the error %d", id, reply.Error.Code)
	}
	return string(reply.Result)
}

func (c *client) begin(tool string, arguments object) int {
	return c.request("tools/call", object{"name": tool, "arguments": arguments})
}

func (c *client) expect(id int, parts ...string) {
	c.Helper()
	result := c.result(id)
	for _, part := range parts {
		if !strings.Contains(result, part) {
			c.Fatalf("%s is not in %.2000s", part, result)
		}
	}
}

// call returns a tool's structured result.
func (c *client) call(tool string, arguments object) object {
	c.Helper()
	return c.structure(c.begin(tool, arguments))
}

func (c *client) structure(id int) object {
	c.Helper()
	var result struct{ StructuredContent object }
	if text := c.result(id); json.Unmarshal([]byte(text), &result) != nil || result.StructuredContent == nil {
		c.Fatalf("no structure in %.2000s", text)
	}
	return result.StructuredContent
}

func (c *client) initialize(name string, capabilities object) *client {
	c.result(c.request("initialize", object{"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": object{"name": name, "version": "1"}}))
	c.write(object{"method": "notifications/initialized"})
	return c
}

// withTerminal shakes hands and creates the terminal "t".
func (c *client) withTerminal() *client { return c.initialize("test", object{}).createTerminal() }

func (c *client) createTerminal() *client {
	c.expect(c.begin("terminal_create_or_get", object{"name": "t", "working_dir": c.home}), `"created":true`)
	return c
}

// library reaches the terminals of the servers that have this home.
func library(t *testing.T, home string) *tools.Service {
	service, err := tools.New(tools.Options{Home: filepath.Join(home, ".porthole"), AllProjects: true})
	if err != nil {
		t.Fatal(err)
	}
	return service
}

// newHome returns a user's home folder, whose terminals are closed when the test ends.
func newHome(t *testing.T) string {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	t.Cleanup(func() {
		service := library(t, home)
		listing, _ := service.List(context.Background(), tools.ListRequest{All: true})
		for _, terminal := range listing.Terminals {
			if err := service.Close(context.Background(), tools.CloseRequest{SessionID: terminal.SessionID}); err != nil {
				t.Error(err)
			}
		}
	})
	return home
}

func (c *client) startSleep() {
	c.expect(c.begin("terminal_run", object{"session_id": "t", "command": "echo begun; sleep 600", "wait_for": "begun"}), `"state":"matched"`)
}

// beginWaits returns once the server is at work on every call.
func (c *client) beginWaits(count int) (ids []int) {
	for range count {
		ids = append(ids, c.request("tools/call", object{
			"name": "terminal_wait", "arguments": object{"session_id": "t", "timeout_ms": 600_000}, "_meta": object{"progressToken": c.lastID + 1},
		}))
	}
	for _, id := range ids {
		c.await("progress", 1, progressOf(id))
	}
	return ids
}

func progressOf(id int) func(message) bool {
	return func(m message) bool {
		return m.Method == "notifications/progress" && m.Params["progressToken"] == float64(id)
	}
}

func TestAClientNeedNotInitialize(t *testing.T) {
	c := serve(t)
	meta := object{
		"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": object{},
		"io.modelcontextprotocol/clientInfo": object{"name": "test", "version": "1"},
	}
	c.expect(c.request("server/discover", object{"_meta": meta}), "2026-07-28", "terminal_run")
	c.expect(c.request("tools/list", object{"_meta": meta}), `"name":"read_terminal"`)
	c.expect(c.request("tools/call", object{"_meta": meta, "name": "list_terminals"}), "No active terminal sessions found.")
	c.expect(c.begin("terminal_list", nil), `"count":0`)
}

func TestHundredsOfWaitingCallsHoldUpNoOther(t *testing.T) {
	c := serve(t).withTerminal()
	c.startSleep()
	waits := c.beginWaits(200)
	c.expect(c.begin("terminal_list", nil), `"state":"running"`)
	c.expect(c.begin("write_terminal", object{"terminalId": "t", "input": "\x03"}), "successfully")
	for _, id := range waits {
		c.expect(id, `"state":"finished"`, `"exit_code":130`)
	}
}

func TestProgressRisesAndCancellingLeavesTheCommandRunning(t *testing.T) {
	c := serve(t).withTerminal()
	c.startSleep()
	id := c.beginWaits(1)[0]
	if steps := c.await("more progress", 2, progressOf(id)); steps[0].Params["progress"].(float64) >= steps[1].Params["progress"].(float64) {
		t.Errorf("progress did not rise: %v", steps)
	}
	c.cancel(id)
	c.expect(c.begin("terminal_list", nil), `"state":"running"`)
}

func TestTheServerLeavesWithItsClientEvenInAWait(t *testing.T) {
	c := serve(t).withTerminal()
	c.startSleep()
	c.beginWaits(1)
	if stderr := c.stop(); stderr != "" {
		t.Errorf("stderr has %q", stderr)
	}
}

func TestPipelinedSendsArriveInOrder(t *testing.T) {
	c := serve(t).withTerminal()
	var want strings.Builder
	for i := range 200 {
		command := fmt.Sprintf("echo %d >> order", i)
		if fmt.Fprintln(&want, i); i%2 == 0 {
			c.begin("terminal_send_input", object{"session_id": "t", "text": command})
		} else {
			c.begin("write_terminal", object{"terminalId": "t", "input": command})
		}
		if i == 100 {
			c.begin("write_terminal", object{"terminalId": "t"}) // a malformed call gives up its turn
		}
	}
	var got []byte
	testkit.Eventually(t, "200 lines", func() bool {
		got, _ = os.ReadFile(filepath.Join(c.home, "order"))
		return len(got) >= want.Len()
	})
	if string(got) != want.String() {
		t.Errorf("the order was %s", bytes.Fields(got))
	}
}

func TestDebugLinesGoToStderrWithoutArguments(t *testing.T) {
	c := serve(t, "MCP_DEBUG=true")
	c.result(c.begin("write_terminal", object{"terminalId": "nope", "input": "hunter2"}))
	stderr := c.stop()
	if !strings.Contains(stderr, "write_terminal took") || strings.Contains(stderr, "hunter2") {
		t.Errorf("stderr has %q", stderr)
	}
	for line := range strings.Lines(stderr) {
		if !strings.HasPrefix(line, "[MCP-DEBUG] ") {
			t.Errorf("stderr has %q", line)
		}
	}
}

func TestToolListsAreSmallAndPlain(t *testing.T) {
	for _, set := range []struct {
		name         string
		tools, bytes int
	}{{"all", 21, 14_000}, {"core", 11, 7000}, {"persistent", 10, 7000}, {"terminal_run,read_terminal", 2, 7000}} {
		listed, size := serve(t, "PORTHOLE_TOOLS="+set.name).tools(), 0
		for _, tool := range listed {
			text, _ := json.Marshal(object{"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema})
			size += len(text)
			checkPlain(t, tool.Name, tool.InputSchema)
		}
		if len(listed) != set.tools || size > set.bytes {
			t.Errorf("%s: %d tools in %d bytes", set.name, len(listed), size)
		}
		t.Logf("%s: %d bytes", set.name, size)
	}
}

func TestAShortCommandHasAShortReply(t *testing.T) {
	c := serve(t).withTerminal()
	var reply struct {
		Content           []struct{ Text string }
		StructuredContent json.RawMessage
	}
	text := strings.ReplaceAll(c.result(c.begin("terminal_run", object{"session_id": "t", "command": "echo hi"})), c.home, "/home/me/app")
	if json.Unmarshal([]byte(text), &reply) != nil || !strings.HasPrefix(reply.Content[0].Text, "hi\n") ||
		len(reply.Content[0].Text) > 100 || len(reply.StructuredContent) > 160 {
		t.Errorf("got %s", text)
	}
}

// checkPlain allows only the keywords that every client takes.
func checkPlain(t *testing.T, path string, schema object) {
	if _, ok := schema["type"].(string); !ok {
		t.Errorf("%s has the type %v", path, schema["type"])
	}
	for keyword, value := range schema {
		switch keyword {
		case "type", "description", "enum", "required":
		case "items", "additionalProperties":
			checkPlain(t, path+"."+keyword, value.(object))
		case "properties":
			for name, property := range value.(object) {
				checkPlain(t, path+"."+name, property.(object))
			}
		default:
			t.Errorf("%s has the keyword %s", path, keyword)
		}
	}
}

func TestAToolThatIsLeftOutCannotBeCalled(t *testing.T) {
	t.Setenv("PORTHOLE_TOOLS", "core")
	service := library(t, newHome(t))
	if _, err := service.Call(t.Context(), "list_terminals", nil); err == nil || !strings.Contains(err.Error(), "PORTHOLE_TOOLS") {
		t.Errorf("the library gave %v", err)
	}
	if result, err := service.Call(t.Context(), "terminal_list", nil); err != nil || result.IsError {
		t.Errorf("a tool of the set gave %v, %v", result, err)
	}
	c := serve(t, "PORTHOLE_TOOLS=core")
	id := c.begin("list_terminals", nil)
	if reply := c.await("a reply", 1, func(m message) bool { return m.ID == id })[0]; reply.Error == nil || reply.Error.Code != -32602 {
		t.Errorf("MCP gave %+v", reply)
	}
}

func TestAnIDThatIsInUseIsRefusedAndItsCallGoesOn(t *testing.T) {
	c := serve(t).withTerminal()
	c.startSleep()
	id := c.beginWaits(1)[0]
	c.write(object{"id": id, "method": "tools/call", "params": object{"name": "terminal_close", "arguments": object{"session_id": "t"}}})
	c.await("a refusal", 1, func(m message) bool { return m.ID == 0 && m.Error != nil && m.Error.Code == -32600 })
	c.call("terminal_send_keys", object{"session_id": "t", "keys": []string{"ctrl+c"}})
	c.expect(id, `"exit_code":130`)
}
