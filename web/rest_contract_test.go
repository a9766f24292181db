//go:build unix

package web

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

// The shapes of persistent-terminal-mcp's HTTP API.
const (
	infoShape    = `{"id":"$ID", "pid":"#", "shell":"$SHELL", "cwd":"$DIR", "created":"@", "lastActivity":"@", "status":"active"}`
	managerShape = `{"activeSessions":1, "totalSessions":1, "totalBufferSize":"#", "config":{"maxBufferSize":10000, "sessionTimeout":86400000,
		"defaultShell":"$SHELL", "defaultCols":80, "defaultRows":24, "compactAnimations":true, "animationThrottleMs":100}}`
	readKeys = `"totalLines":"#", "hasMore":"?", "since":"#", "cursor":"#", "status":{"isRunning":false, "hasPrompt":true, "pendingCommand":null,
		"lastCommand":{"command":"seq 100", "startedAt":"@", "completedAt":"@"}, "promptLine":"~.", "lastActivity":"@"}`
	unknownCause = `"message":"~^Terminal nope not found"`
)

func TestRESTContract(t *testing.T) {
	for prefix, killFailure := range map[string]string{"": "Failed to terminate terminal", "/api": "Failed to kill terminal"} {
		t.Run(cmp.Or(prefix, "no prefix"), func(t *testing.T) { walkContract(t, prefix, killFailure) })
	}
}

func walkContract(t *testing.T, prefix, killFailure string) {
	api := startREST(t)
	api.url += prefix
	api.expect(api.do("GET /terminals", ""), 200, `{"terminals":[]}`)
	created := api.do("POST /terminals", fmt.Sprintf(`{"shell":%q, "cwd":%q, "env":{"GREETING":"hello"}, "cols":100, "rows":30}`, api.shell, api.dir))
	id, _ := created.body["terminalId"].(string)
	fill := strings.NewReplacer("$ID", id, "$SHELL", api.shell, "$DIR", api.dir).Replace
	api.expect(created, 201, fill(`{"terminalId":"~.", "status":"active", "pid":"#", "shell":"$SHELL", "cwd":"$DIR", "created":"@"}`))
	terminal := "/terminals/" + id
	if got := api.run(terminal, "echo $GREETING $(stty size)"); got != "hello 30 100" {
		t.Errorf("the environment and size: %q", got)
	}
	api.run(terminal, "seq 100")
	api.awaitReply("GET "+terminal+"/output", `"hasPrompt":true`)
	first := api.ok("GET "+terminal+"/search?pattern=^1$", "")["matches"].([]any)[0].(map[string]any)["line"].(float64)
	since := fmt.Sprint("since=", first)

	sent := `{"success":true, "message":"Input sent successfully"}`
	for _, step := range []struct {
		request, body string
		status        int
		want          string
		prints        string
	}{
		{request: "GET /terminals", status: 200, want: `{"terminals":[` + infoShape + `]}`},
		{request: "GET /terminals/$ID", status: 200, want: infoShape},
		{request: "GET /terminals/$ID/", status: 200, want: infoShape},
		{request: "GET /stats", status: 200, want: managerShape},
		{request: "GET /health", status: 200, want: `{"status":"healthy", "timestamp":"@", "stats":` + managerShape + `}`},
		{request: "GET /terminals/$ID/stats", status: 200, want: `{"terminalId":"$ID", "totalLines":"#", "totalBytes":"#",
			"estimatedTokens":"#", "bufferSize":"#", "oldestLine":0, "newestLine":"#", "isActive":true}`},

		{request: "GET /terminals/$ID/output", status: 200, want: `{"output":"~(?s)hello 30 100\\n.*\\n1\\n2\\n.*\\n100\\n", "stats":"!", ` + readKeys + `}`},
		{request: "GET /terminals/$ID/output?" + since, status: 200, want: `{"output":"~^1\\n2\\n", "hasMore":false}`},
		{request: "GET /terminals/$ID/output?maxLines=3", status: 200, want: `{"output":"~^(98\\n)?99\\n100\\n", "hasMore":true}`},
		{request: "GET /terminals/$ID/output?mode=head&headLines=2&" + since, status: 200, want: fmt.Sprintf(`{"output":"~^1\\n2\\n\\n",
			"cursor":%[1]v, "since":%[1]v, "truncated":true, "stats":{"totalBytes":"#", "estimatedTokens":"#", "linesShown":2, "linesOmitted":"#"}}`, first+2)},
		{request: "GET /terminals/$ID/output?mode=tail&tailLines=2", status: 200, want: `{"output":"~\\n\\n100\\n", "truncated":true, "stats":{"linesShown":2}, ` + readKeys + `}`},
		{request: "GET /terminals/$ID/output?mode=head-tail&headLines=1&tailLines=2&" + since, status: 200, want: `{"output":"~^1\\n\\n.*\\n\\n100\\n", "stats":{"linesShown":3}}`},
		{request: "GET /terminals/$ID/output?mode=head&headLines=1000", status: 200, want: `{"truncated":false, "stats":{"linesOmitted":0}}`},
		{request: "GET /terminals/$ID/output?raw=true", status: 200, want: `{"output":"~(?s)99\\r\\n100\\r\\n.*\\x1b", "truncated":false}`},
		{request: "GET /terminals/$ID/output?raw=1", status: 200, want: `{"output":"~99\\r\\n100\\r\\n"}`},

		{request: "POST /terminals/$ID/input", body: `{"input":"echo one$((1))"}`, status: 200, want: sent, prints: "one1"},
		{request: "POST /terminals/$ID/input", body: `{"input":"echo two", "appendNewline":false}`, status: 200, want: sent},
		{request: "POST /terminals/$ID/input", body: `{"input":"$((2))", "appendNewline":"false"}`, status: 200, want: sent},
		{request: "POST /terminals/$ID/input", body: `{"sendEnter":true}`, status: 200, want: sent, prints: "two2"},
		{request: "PUT /terminals/$ID/resize", body: `{"cols":120, "rows":"40"}`, status: 200, want: `{"success":true, "message":"Terminal resized successfully"}`},
		{request: "POST /terminals/$ID/input", body: `{"input":"stty size\n"}`, status: 200, want: sent, prints: "40 120"},

		{request: "POST /terminals", body: `{"cwd":"$DIR/absent"}`, status: 400, want: `{"error":"Failed to create terminal", "message":"~absent"}`},
		{request: "GET /terminals/nope", status: 404, want: `{"error":"Terminal not found", "message":"!"}`},
		{request: "DELETE /terminals/nope", status: 400, want: `{"error":"` + killFailure + `", ` + unknownCause + `}`},
		{request: "POST /terminals/nope/input", body: `{"input":"x"}`, status: 400, want: `{"error":"Failed to write to terminal", ` + unknownCause + `}`},
		{request: "POST /terminals/$ID/input", body: `{}`, status: 400, want: `{"error":"~^Input must be a string", "message":"!"}`},
		{request: "POST /terminals/$ID/input", body: `{"input":7}`, status: 400, want: `{"error":"~^Input must be a string", "message":"!"}`},
		{request: "GET /terminals/nope/output", status: 400, want: `{"error":"Failed to read terminal output", ` + unknownCause + `}`},
		{request: "GET /terminals/nope/stats", status: 400, want: `{"error":"Failed to get terminal stats", ` + unknownCause + `}`},
		{request: "PUT /terminals/$ID/resize", body: `{"cols":90}`, status: 400, want: `{"error":"Both cols and rows are required", "message":"!"}`},
		{request: "PUT /terminals/$ID/resize", body: `{"cols":90, "rows":0}`, status: 400, want: `{"error":"Both cols and rows are required"}`},
		{request: "PUT /terminals/nope/resize", body: `{"cols":90, "rows":20}`, status: 400, want: `{"error":"Failed to resize terminal", ` + unknownCause + `}`},

		{request: "DELETE /terminals/$ID?signal=SIGKILL", status: 200, want: `{"success":true, "message":"Terminal terminated successfully"}`},
		{request: "GET /terminals", status: 200, want: `{"terminals":[]}`},
		{request: "DELETE /terminals/$ID", status: 400, want: `{"error":"` + killFailure + `", "message":"~^Terminal $ID "}`},
		{request: "GET /terminals/$ID", status: 404, want: `{"error":"Terminal not found"}`},
		{request: "GET /stats", status: 200, want: `{"activeSessions":0, "totalSessions":0}`},
		{request: "POST /terminals/$ID/input", body: `{"input":"x"}`, status: 400, want: `{"error":"Failed to write to terminal", "message":"~^Terminal $ID (is not active|not found)"}`},
	} {
		t.Run(step.request, func(t *testing.T) {
			api := api.in(t)
			api.expect(api.do(fill(step.request), fill(step.body)), step.status, fill(step.want))
			if step.prints != "" {
				api.awaitLine(terminal, step.prints)
			}
		})
	}
}

func TestRESTIndex(t *testing.T) {
	api := startREST(t)
	api.expect(api.do("GET /", ""), 200, `{"name":"~.", "version":"~.", "description":"~.", "documentation":"~openapi.json", "endpoints":{
		"POST /terminals":"~.", "GET /terminals":"~.", "GET /terminals/:id":"~.", "DELETE /terminals/:id":"~.", "POST /terminals/:id/input":"~.",
		"GET /terminals/:id/output":"~.", "GET /terminals/:id/stats":"~.", "PUT /terminals/:id/resize":"~.", "GET /health":"~.", "GET /stats":"~."}}`)
}

func TestRESTKeepsAnExitedTerminalReadable(t *testing.T) {
	api := startREST(t)
	terminal := api.create("")
	api.expect(api.do("POST "+terminal+"/run", `{"command":"echo last$((1)); exit 3"}`), 200, `{"state":"closed", "exit_code":3}`)
	api.awaitLine(terminal, "last1")
	api.awaitReply("GET "+terminal, `"status":"terminated"`)
	api.expect(api.do("GET "+terminal+"/stats", ""), 200, `{"isActive":false}`)
	api.expect(api.do("POST "+terminal+"/input", `{"input":"x"}`), 400, `{"message":"~^Terminal .* is not active"}`)
	api.expect(api.do("DELETE "+terminal, ""), 200, `{"success":true}`)
}

func TestRESTOutputHasNoSizeGuard(t *testing.T) {
	api := startREST(t)
	terminal := api.create("")
	api.run(terminal, "printf '%0100d\\n' $(seq 900)")
	if output := api.ok("GET "+terminal+"/output", "")["output"].(string); strings.Count(output, strings.Repeat("0", 97)) != 900 {
		t.Errorf("got %d characters of 90 KB", len(output))
	}
}
