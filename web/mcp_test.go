//go:build unix

package web

import "testing"

func TestMCPFollowsTheGuardsHosts(t *testing.T) {
	t.Setenv("PORTHOLE_ALLOWED_HOSTS", "proxy.test")
	t.Setenv("REST_HOST", "workstation.test")
	api := startREST(t)
	const hello = `{"jsonrpc":"2.0", "id":1, "method":"initialize",
		"params":{"protocolVersion":"2025-06-18", "capabilities":{}, "clientInfo":{"name":"test", "version":"1"}}}`
	for _, host := range []string{"localhost", "proxy.test:8443", "workstation.test"} {
		api.expect(api.do("POST /mcp", hello, "Host", host), 200, `{"result":{"serverInfo":{"name":"porthole"}}}`)
	}
	api.expect(api.do("POST /mcp", hello, "Host", "other.test"), 403, `{"message":"~PORTHOLE_ALLOWED_HOSTS"}`)
	api.expect(api.do("POST /mcp", hello, "Origin", "http://other.test"), 403, `{"message":"~origin"}`)
}
