//go:build linux

package faults

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestLimitsAreReachedAndThenRefusedClearly(t *testing.T) {
	w := newWorld(t)
	w.create("main")
	server := w.startMCP()
	defer server.kill()
	text := func(size int) string { return strings.Repeat("x", size) }
	for _, c := range []struct {
		tool, argument string
		value          any
		want           string
	}{
		{"terminal_create_or_get", "name", text(200), `"created":true`},
		{"terminal_create_or_get", "name", text(201), "201 characters; the limit is 200"},
		{"terminal_search", "pattern", text(4096), "[0 of 0 matches]"},
		{"terminal_search", "pattern", text(4097), "4097 bytes and the limit is 4096"},
		{"terminal_search", "pattern", "((a{1000}){1000}){1000}", "not a valid pattern"},
		{"terminal_screen", "cols", 1000, "1000"},
		{"terminal_screen", "cols", 1001, "to 1000"},
		{"terminal_screen", "rows", 500, "500"},
		{"terminal_screen", "rows", 501, "to 500"},
		{"terminal_wait", "timeout_ms", 86_400_001, "to 86400000"},
		{"terminal_send_keys", "keys", strings.Fields(strings.Repeat("a ", 1001)), "1000"},
		{"terminal_send_input", "text", text(10<<20 + 1), "the limit is 10485760; nothing was sent"},
		{"terminal_run", "command", text(10<<20 + 1), "the limit is 10485760; nothing was sent"},
		{"terminal_get_output", "session_id", text(1 << 20), "not found"},
		{"terminal_send_input", "text", text(33 << 20), "over the limit of 33554432 bytes"},
	} {
		arguments := map[string]any{"session_id": "main"}
		arguments[c.argument] = c.value
		reply, err := server.call(c.tool, arguments)
		if reply = fmt.Sprint(reply, err); !strings.Contains(reply, c.want) || len(reply) > 2000 {
			t.Errorf("%s with %s %.20v: no %q in %d bytes: %.300q", c.tool, c.argument, fmt.Sprint(c.value), c.want, len(reply), reply)
		}
	}
	w.works("main")
}

func TestAnEndlessRequestIsNotKept(t *testing.T) {
	w := newWorld(t)
	server := w.startMCP()
	defer server.kill()
	megabyte := strings.Repeat("x", 1<<20)
	for range 400 {
		must(io.WriteString(server.in, megabyte))
	}
	must(io.WriteString(server.in, "\n"))
	w.expect(must(server.call("terminal_list", nil)), `"count":0`)
	if peak := peakMiB(server.Process.Pid); peak > 200 {
		t.Errorf("the server took %d MiB", peak)
	}
}

func TestAnHTTPRequestOverTheLimit(t *testing.T) {
	w := newWorld(t, "PORTHOLE_TOKEN="+token, "REST_PORT=0", "AUTO_START_TERMINAL_UI=false")
	url, kill := w.startWeb()
	defer kill()
	for _, path := range []string{"/api/terminals", "/mcp"} {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, url+path, strings.NewReader(`{"cwd":"`+strings.Repeat("x", 10<<20)+`"}`)))
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		w.check(err)
		if response.Body.Close(); response.StatusCode != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: %s", path, response.Status)
		}
	}
}

func TestASlowPatternKeepsTheTimeLimitAndLosesNoMatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("main")
	// Each line takes package regexp, as no automaton of a bounded size can match this pattern.
	const slow = `[0-4].{25}.{0,20}[#%]`
	w.porthole("run", "main", "head -c 1000000 /dev/urandom | od -An -vtu8 -w32 | tr -d ' '; printf '1%025d#\\n' 0")
	server := w.startMCP()
	defer server.kill()
	since, waits := 1, 0
	for ; ; waits++ {
		reply := must(server.call("terminal_wait", map[string]any{"session_id": "main", "wait_for": slow, "since": since, "timeout_ms": 1, "max_chars": 500}))
		_, rest, unfinished := strings.Cut(reply, "had been searched; terminal_wait with since=")
		if !unfinished {
			w.expect(reply, "matches: 1"+strings.Repeat("0", 25)+"#")
			break
		}
		must(fmt.Sscanf(rest, "%d", &since))
	}
	if waits == 0 {
		t.Error("the search went on past its time limit")
	}
}
