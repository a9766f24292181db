package mcpserver

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/tools"
)

func TestHandlerAloneChecksTheHostAndTheSize(t *testing.T) {
	t.Setenv("PORTHOLE_ALLOWED_HOSTS", "proxy.test")
	tools.Init()
	service, err := tools.New(tools.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(Handler(service))
	defer server.Close()
	const hello = `{"jsonrpc":"2.0", "id":1, "method":"initialize",
		"params":{"protocolVersion":"2025-06-18", "capabilities":{}, "clientInfo":{"name":"test", "version":"1"}}}`
	for _, c := range []struct {
		host, body string
		want       int
	}{
		{"localhost", hello, 200},
		{"Proxy.test:8443", hello, 200},
		{"other.test", hello, 403},
		{"localhost", "{", 400},
		{"localhost", hello + strings.Repeat(" ", maxMessage), 413},
	} {
		request, err := http.NewRequest(http.MethodPost, server.URL, strings.NewReader(c.body))
		if err != nil {
			t.Fatal(err)
		}
		request.Host = c.host
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%d bytes for %s: %s, want %d", len(c.body), c.host, response.Status, c.want)
		}
	}
}
