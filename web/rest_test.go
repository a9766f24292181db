//go:build unix

package web

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const formType = "application/x-www-form-urlencoded"

func TestRESTCommandTools(t *testing.T) {
	for _, prefix := range []string{"", "/api"} {
		api := startREST(t)
		api.url += prefix
		api.create(`{"name":"work"}`)
		for _, step := range []struct{ request, body, want string }{
			{"GET /history", "", `{"commands":[]}`},
			{"POST /run", `{"command":"echo '<b>'; (exit 4)"}`, `{"state":"finished", "exit_code":4, "output":"<b>"}`},
			{"POST /run", `{"command":"read -p 'Go on? [y/N] ' a; echo got $a"}`, `{"state":"needs_input", "exit_code":"!"}`},
			{"POST /show", `{"message":"Please answer"}`, `{"window":"none", "detail":"~."}`},
			{"POST /keys", `{"text":"y", "keys":["Enter"]}`, `{"screen":"~N] y", "full_screen":false}`},
			{"POST /wait", "", `{"state":"finished", "exit_code":0, "output":"~got y"}`},
			{"GET /screen?cols=90&rows=20", "", `{"screen":"~got y", "cols":90, "rows":20}`},
			{"GET /search?pattern=" + url.QueryEscape(`^got \w+$`), "", `{"total":1, "matches":[{"line":"#", "text":"got y"}]}`},
			{"GET /search?pattern=absent", "", `{"total":0, "matches":[]}`},
			{"GET /history", "", `{"commands":[{"by":"rest", "exit_code":4}, {"command":"~^read", "exit_code":0}]}`},
			{"POST /run", `{"command":"sleep 600", "timeout_ms":"50"}`, `{"state":"running"}`},
			{"POST /run", `{"command":"true"}`, `{"state":"busy"}`},
		} {
			method, path, _ := strings.Cut(step.request, " ")
			api.expect(api.do(method+" /terminals/work"+path, step.body), 200, step.want)
			api.expect(api.do(method+" /terminals/nope"+path, step.body), 404, `{"error":"~^Failed to", "message":"~^Terminal nope not found.*'work'"}`)
		}
	}
}

func TestRESTTakesAnyNameInThePath(t *testing.T) {
	api := startREST(t)
	for _, name := range []string{"feature/login", "a//b/../input", "/", "50% done + 日本語?#", "a%2Fb", "..", "."} {
		terminal := api.create(fmt.Sprintf(`{"name":%q}`, name))
		path := "/terminals/" + strings.ReplaceAll(url.PathEscape(name), ".", "%2E")
		api.expect(api.do("GET "+path, ""), 200, fmt.Sprintf(`{"id":%q}`, strings.TrimPrefix(terminal, "/terminals/")))
		api.expect(api.do("DELETE /api"+path, ""), 200, `{"success":true}`)
	}
}

func TestRESTPathOverridesTheBody(t *testing.T) {
	api := startREST(t)
	api.create(`{"name":"other"}`)
	meant := api.create("")
	api.ok("POST "+meant+"/run", `{"command":"true", "session_id":"other"}`)
	api.expect(api.do("GET /terminals/other/history", ""), 200, `{"commands":[]}`)
}

func TestRESTBodies(t *testing.T) {
	api := startREST(t)
	id := api.ok("POST /terminals", "cols=90&rows=20&env%5BA%5D=1&env[B]=two+words", "Content-Type", formType)["terminalId"].(string)
	for _, c := range []struct{ contentType, body, want string }{
		{formType, "command=echo+$A+$B+$(stty+size)", "1 two words 20 90"},
		{formType + "; charset=UTF-8", "command=echo a; echo 100%", "a\n100%"},
		{formType, `{"command":"echo a+b"}`, "a+b"},
		{"", `{"command":"echo untyped"}`, "untyped"},
		{"Application/JSON; charset=utf-8", "\ufeff" + `{"command":"echo é"}`, "é"},
		{"application/json", `{"command":"echo big", "unknown":"` + strings.Repeat("x", maxBody-100) + `"}`, "big"},
	} {
		api.expect(api.do("POST /terminals/"+id+"/run", c.body, "Content-Type", c.contentType), 200, fmt.Sprintf(`{"output":%q}`, c.want))
	}
}

func TestParseForm(t *testing.T) {
	for form, want := range map[string]any{
		"k=Up":            "Up",
		"k":               "",
		"k=a=b":           "a=b",
		"k=Up&k=q&k=F5":   []any{"Up", "q", "F5"},
		"k[]=Up":          []any{"Up"},
		"k[]=Up&k[]=q":    []any{"Up", "q"},
		"k[A]=1&k[B]=%26": values{"A": "1", "B": "&"},
		"k=1&k[A]=2":      values{"A": "2"},
	} {
		if got, err := parseForm(form); err != nil || !reflect.DeepEqual(got["k"], want) {
			t.Errorf("%s: got %#v, %v; want %#v", form, got, err, want)
		}
	}
}

func TestRESTBadInputIsNamedAndChangesNothing(t *testing.T) {
	api := startREST(t)
	terminal := api.create(`{"name":"kept"}`)
	api.run(terminal, "true")
	for _, c := range []struct {
		request, body, contentType string
		status                     int
		message                    string
	}{
		{"POST /terminals", `{"shell":`, "", 400, "not valid JSON: unexpected end.*byte 9"},
		{"POST /terminals", `{} {}`, "", 400, "not valid JSON"},
		{"POST /terminals", `{"cols":1e999}`, "", 400, "1e999"},
		{"POST /terminals", strings.Repeat("[", 1<<20), "", 400, "not valid JSON"},
		{"POST /terminals", `[]`, "", 400, "must be a JSON object; got"},
		{"POST /terminals", `null`, "", 400, "must be a JSON object; got null"},
		{"POST /terminals", `shell=sh`, "text/plain", 400, "JSON object or application/x-www-form-urlencoded.*text/plain"},
		{"POST /terminals", `{"shell":7}`, "", 400, "shell must be a string; got 7"},
		{"POST /terminals", `{"shell":"no-such-shell"}`, "", 400, "no-such-shell"},
		{"POST /terminals", `{"env":[1]}`, "", 400, "env must be an object"},
		{"POST /terminals", `{"cols":-1}`, "", 400, "cols must be a whole number from 0 to"},
		{"POST /terminals", `{"rows":1e12}`, "", 400, "rows must be a whole number from 0 to"},
		{"POST $T/input", `{"input":"` + strings.Repeat("x", maxBody) + `"}`, "", 413, "at most 10 MB"},
		{"POST $T/input", "{\"input\":\"echo \xe9\"}", "", 400, "not valid UTF-8"},
		{"POST $T/input", "input=echo+%e9", formType, 400, "input.* is not valid UTF-8"},
		{"POST $T/input", `{"input":"x", "appendNewline":"perhaps"}`, "", 400, "appendNewline must be true or false"},
		{"POST $T/input", `{"sendEnter":"perhaps"}`, "", 400, "sendEnter must be true or false"},
		{"GET $T/output?mode=middle", "", "", 400, "mode must be one of full, head, tail, head-tail"},
		{"GET $T/output?since=-1", "", "", 400, "since must be a whole number"},
		{"GET $T/output?maxLines=many", "", "", 400, "maxLines must be a whole number"},
		{"GET $T/output?headLines=99999999999999999999", "", "", 400, "headLines must be a whole number"},
		{"PUT $T/resize", `{"cols":-5, "rows":10}`, "", 400, "cols must be a whole number"},
		{"PUT $T/resize", `{"cols":80, "rows":70000}`, "", 400, "rows must be a whole number"},
		{"PUT $T/resize", `{"cols":"wide", "rows":10}`, "", 400, "cols must be a whole number"},
		{"DELETE $T?signal=SIGNOPE", "", "", 400, "signal must be one of SIGTERM.*SIGNOPE"},
		{"POST $T/run", `{}`, "", 400, "command is required"},
		{"POST $T/run", `{"command":"true", "wait_for":"("}`, "", 400, "wait_for"},
		{"POST $T/wait", `{"wait_for_port":70000}`, "", 400, "wait_for_port must be a whole number from 0 to 65535"},
		{"POST $T/keys", `{"text":"x", "keys":["Enter", "Hyper"]}`, "", 400, "Hyper.*Escape"},
		{"GET $T/search?pattern=(", "", "", 400, "pattern"},
		{"GET /terminals/feature/login", "", "", 404, "no route /terminals/feature/login.*%2F"},
		{"GET $T/run", "", "", 405, "takes POST, not GET"},
		{"PATCH /api$T", "", "", 405, "takes GET, HEAD, DELETE, not PATCH"},
	} {
		t.Run(c.request+" "+c.message, func(t *testing.T) {
			var headers []string
			if c.contentType != "" {
				headers = []string{"Content-Type", c.contentType}
			}
			api := api.in(t)
			api.expect(api.do(strings.Replace(c.request, "$T", terminal, 1), c.body, headers...), c.status, `{"error":"~.", "message":"~`+c.message+`"}`)
		})
	}
	api.expect(api.do("GET /terminals", ""), 200, `{"terminals":[{"status":"active"}]}`)
	if got := api.run(terminal, "stty size"); got != "24 80" {
		t.Errorf("the size is %q", got)
	}
	api.expect(api.do("GET "+terminal+"/history", ""), 200, `{"commands":[{"command":"true"}, {"command":"stty size"}]}`)
}

func TestRESTNeedsTheTokenOnEveryRouteButHealth(t *testing.T) {
	api := startREST(t)
	requests := map[string]int{"GET /": 401, "GET /openapi.json": 401, "POST /mcp": 401}
	for _, rt := range routes() {
		for _, prefix := range []string{" ", " /api"} {
			requests[rt.method+prefix+strings.Replace(rt.path, "{id}", "x", 1)] = map[bool]int{true: 200, false: 401}[rt.open]
		}
	}
	for request, want := range requests {
		if reply := api.do(request, "", "Authorization", ""); reply.status != want {
			t.Errorf("%s without the token: %d, want %d", request, reply.status, want)
		}
	}
}

func TestHealthNamesNoTerminal(t *testing.T) {
	api := startREST(t)
	api.expect(api.do("GET /health", ""), 200, `{"stats":{"activeSessions":0}}`)
	id := strings.TrimPrefix(api.create(fmt.Sprintf(`{"name":"private-name", "cwd":%q}`, api.dir)), "/terminals/")
	health := api.do("GET /health", "", "Authorization", "")
	api.expect(health, 200, `{"stats":{"activeSessions":1}}`)
	stats := health.body["stats"].(map[string]any)
	if len(health.body) != 3 || len(stats) != 4 || len(stats["config"].(map[string]any)) != 7 {
		t.Errorf("/health has keys beyond its shape: %s", health.text)
	}
	for _, secret := range []string{id, "private-name", api.dir, restToken} {
		if strings.Contains(health.text, secret) {
			t.Errorf("/health shows %s: %s", secret, health.text)
		}
	}
}

func TestHealthKeepsTheCauseOfAFailureToItself(t *testing.T) {
	api := startREST(t)
	folder := filepath.Join(api.dir, "state", "terminals")
	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(folder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	api.expect(api.do("GET /health", "", "Authorization", ""), 503, `{"message":"~^The terminals cannot be listed. GET /stats[^/]*$"}`)
	api.expect(api.do("GET /stats", ""), 400, `{"message":"~state/terminals"}`)
}
