//go:build unix

package web

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/internal/webui"
	"github.com/porthole-mcp/porthole/tools"
)

const restToken = "a-token-for-the-rest-tests"

// restAPI is the whole handler on a loopback port, with a private home.
type restAPI struct {
	t        *testing.T
	url, dir string
	shell    string
}

func startREST(t *testing.T) restAPI {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	shell := testkit.Program(t, "bash")
	for name, value := range map[string]string{
		"HOME": dir, "PORTHOLE_HOME": filepath.Join(dir, "state"), "PORTHOLE_SHELL": shell,
		"PORTHOLE_TERMINAL": "none", "PORTHOLE_TOKEN": restToken, "AUTO_START_TERMINAL_UI": "false",
	} {
		t.Setenv(name, value)
	}
	service, err := tools.New(tools.Options{AllProjects: true})
	if err != nil {
		t.Fatal(err)
	}
	handler, err := NewHandler(service)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.Close()
		if _, err := webui.Stop(context.Background(), service.Home()); err != nil { // /show starts the page's server
			t.Error(err)
		}
		listing, _ := service.List(context.Background(), tools.ListRequest{All: true})
		for _, terminal := range listing.Terminals {
			if err := service.Close(context.Background(), tools.CloseRequest{SessionID: terminal.SessionID}); err != nil {
				t.Error(err)
			}
		}
	})
	return restAPI{t, server.URL, dir, shell}
}

func (a restAPI) in(t *testing.T) restAPI {
	a.t = t
	return a
}

type restReply struct {
	status int
	header http.Header
	text   string
	body   map[string]any
}

// do sends "METHOD path" with the token and as JSON, unless the pairs of header name and value say otherwise.
func (a restAPI) do(line, body string, headers ...string) restReply {
	a.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(a.t.Context(), method, a.url+path, strings.NewReader(body))
	if err != nil {
		a.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+restToken)
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request) // follows no redirect
	if err != nil {
		a.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		a.t.Fatal(err)
	}
	reply := restReply{status: response.StatusCode, header: response.Header, text: string(bytes.TrimSpace(text))}
	_ = json.Unmarshal(text, &reply.body)
	return reply
}

// ok is do for a request that must succeed.
func (a restAPI) ok(line, body string, headers ...string) map[string]any {
	a.t.Helper()
	reply := a.do(line, body, headers...)
	if reply.status/100 != 2 {
		a.t.Fatalf("%s: %d %s", line, reply.status, reply.text)
	}
	return reply.body
}

// create returns the path of a new terminal.
func (a restAPI) create(body string) string {
	a.t.Helper()
	return "/terminals/" + a.ok("POST /terminals", body)["terminalId"].(string)
}

// run returns the output of a command that must succeed.
func (a restAPI) run(terminal, command string) string {
	a.t.Helper()
	body, _ := json.Marshal(map[string]string{"command": command})
	outcome := a.ok("POST "+terminal+"/run", string(body))
	if outcome["state"] != "finished" || outcome["exit_code"] != 0.0 {
		a.t.Fatalf("%s: %v", command, outcome)
	}
	return outcome["output"].(string)
}

func (a restAPI) awaitLine(terminal, line string) {
	a.t.Helper()
	testkit.Eventually(a.t, "the line "+line, func() bool {
		return slices.Contains(strings.Split(a.ok("GET "+terminal+"/output", "")["output"].(string), "\n"), line)
	})
}

// expect holds a reply to a status and to a JSON pattern. The reply may have more keys than the
// pattern. A string in it that starts with ~ is a regular expression, and "#", "?" and "@" stand for
// any number, any boolean and a time; "!" says that the key is absent.
func (a restAPI) expect(reply restReply, status int, pattern string) {
	a.t.Helper()
	var want any
	if err := json.Unmarshal([]byte(pattern), &want); err != nil {
		a.t.Fatalf("%s: %v", pattern, err)
	}
	isJSON := strings.HasPrefix(reply.header.Get("Content-Type"), "application/json")
	if reply.status != status || !isJSON || !fitsPattern(reply.body, want) {
		a.t.Errorf("got  %d %.2000s\nwant %d %s", reply.status, reply.text, status, pattern)
	}
}

func fitsPattern(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		return ok && !slices.ContainsFunc(slices.Collect(maps.Keys(want)), func(key string) bool {
			value, present := object[key]
			return present == (want[key] == "!") || present && !fitsPattern(value, want[key])
		})
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, fitsPattern)
	}
	_, isNumber := got.(float64)
	_, isBool := got.(bool)
	switch want {
	case "#":
		return isNumber
	case "?":
		return isBool
	case "@":
		want = `~^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$`
	}
	if pattern, _ := want.(string); strings.HasPrefix(pattern, "~") {
		text, ok := got.(string)
		return ok && regexp.MustCompile(pattern[1:]).MatchString(text)
	}
	return got == want
}

func (a restAPI) awaitReply(line, part string) {
	a.t.Helper()
	testkit.Eventually(a.t, line+" to give "+part, func() bool { return strings.Contains(a.do(line, "").text, part) })
}
