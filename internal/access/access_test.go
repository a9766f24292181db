package access

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/settings"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestProcessesThatStartTogetherAgreeOnOnePrivateToken(t *testing.T) {
	s := settings.Settings{Home: filepath.Join(t.TempDir(), "new")}
	tokens := make([]string, 8)
	var group sync.WaitGroup
	for i := range tokens {
		group.Go(func() { tokens[i] = must(NewKeys(s).Token()) })
	}
	group.Wait()
	for _, token := range tokens {
		if token != tokens[0] || len(token) < 40 {
			t.Fatalf("tokens: %q", tokens)
		}
	}
	if mode := must(os.Stat(filepath.Join(s.Home, "token"))).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the token's mode is %o", mode)
	}
}

func TestEachCredentialServesOnlyItsPurpose(t *testing.T) {
	keys := NewKeys(settings.Settings{Home: t.TempDir()})
	token, ticket := must(keys.Token()), must(keys.Ticket())
	pass := must(keys.Exchange(ticket))
	if strings.Contains(ticket+pass, token) {
		t.Error("the token shows in a ticket or pass")
	}
	if !keys.Admits(token) || !keys.Admits(pass) {
		t.Error("the token or a pass was refused")
	}
	stranger := NewKeys(settings.Settings{Home: t.TempDir()})
	_, rest, _ := strings.Cut(pass, ".")
	for _, bad := range []string{"", "..", ticket, pass + "A", "zzzzzzzz." + rest, token[1:], must(stranger.Exchange(must(stranger.Ticket())))} {
		if keys.Admits(bad) {
			t.Errorf("%q was admitted", bad)
		}
	}
	for _, bad := range []string{"", pass, token, must(stranger.Ticket())} {
		if _, err := keys.Exchange(bad); !errors.Is(err, ErrBadTicket) {
			t.Errorf("exchanging %q: %v", bad, err)
		}
	}
}

func TestTicketsAndPassesExpire(t *testing.T) {
	keys := NewKeys(settings.Settings{Home: t.TempDir()})
	ticket := must(keys.Ticket())
	pass := must(keys.Exchange(ticket))
	keys.now = func() time.Time { return time.Now().Add(TicketLife) }
	if _, err := keys.Exchange(ticket); !errors.Is(err, ErrBadTicket) || !keys.Admits(pass) {
		t.Errorf("after the ticket's life: exchange gave %v, pass admitted: %v", err, keys.Admits(pass))
	}
	keys.now = func() time.Time { return time.Now().Add(passLife) }
	if keys.Admits(pass) {
		t.Error("an old pass was admitted")
	}
}

func TestOneTimeTicketIsSpentForEveryServer(t *testing.T) {
	s := settings.Settings{Home: t.TempDir()}
	first, second := must(NewKeys(s).OneTimeTicket()), must(NewKeys(s).OneTimeTicket())
	must(NewKeys(s).Exchange(first))
	must(NewKeys(s).Exchange(second))
	if _, err := NewKeys(s).Exchange(first); !errors.Is(err, ErrBadTicket) {
		t.Errorf("second use: %v", err)
	}
}

func TestChosenTokenReplacesTheStoredOneAndLinksStillWork(t *testing.T) {
	home := t.TempDir()
	client, server := NewKeys(settings.Settings{Home: home}), NewKeys(settings.Settings{Home: home, Token: "chosen"})
	if !server.Admits("chosen") || server.Admits(must(client.Token())) {
		t.Error("PORTHOLE_TOKEN is not the only token")
	}
	pass := must(server.Exchange(must(client.Ticket())))
	if !server.Admits(pass) {
		t.Error("a link from a client without PORTHOLE_TOKEN failed")
	}
	if err := os.Remove(filepath.Join(home, "token")); err != nil || server.Admits(pass) {
		t.Errorf("deleting the token did not end the pass (%v)", err)
	}
}

func TestGuard(t *testing.T) {
	const good = "Authorization: Bearer secret"
	for _, c := range []struct {
		name, host, headers string
		remote, authOff     bool
		want                int
	}{
		{name: "token", host: "localhost:3001", headers: good, want: 200},
		{name: "lower-case scheme", host: "127.0.0.1:3001", headers: "Authorization: bearer secret", want: 200},
		{name: "subprotocol", host: "[::1]:3001", headers: "Sec-WebSocket-Protocol: porthole, bearer.secret", want: 200},
		{name: "no token", host: "localhost:3001", want: 401},
		{name: "wrong token", host: "localhost:3001", headers: good + "s", want: 401},
		{name: "cookie", host: "localhost:3001", headers: "Cookie: token=secret", want: 401},
		{name: "own origin", host: "localhost:3001", headers: good + "\nOrigin: http://localhost:3001", want: 200},
		{name: "dev server", host: "localhost:3001", headers: good + "\nOrigin: http://localhost:5173", want: 403},
		{name: "sandboxed frame", host: "localhost:3001", headers: good + "\nOrigin: null", want: 403},
		{name: "rebound name", host: "site.test:3001", headers: good + "\nOrigin: http://site.test:3001", want: 403},
		{name: "look-alike name", host: "localhost.site.test", headers: good, want: 403},
		{name: "allowed host", host: "Proxy.test:8443", headers: good, want: 200},
		{name: "proxy that rewrites Host", host: "localhost:3001", headers: good + "\nOrigin: https://proxy.test", want: 200},
		{name: "other port of an allowed host", host: "proxy.test", headers: good + "\nOrigin: https://proxy.test:5173", want: 403},
		{name: "any host beyond loopback", host: "box.test:3001", headers: good, remote: true, want: 200},
		{name: "foreign origin beyond loopback", host: "box.test:3001", headers: good + "\nOrigin: http://site.test", remote: true, want: 403},
		{name: "auth off", host: "localhost:3001", authOff: true, want: 200},
		{name: "auth off, foreign origin", host: "localhost:3001", headers: "Origin: http://site.test", authOff: true, want: 403},
		{name: "auth off, rebound name", host: "site.test:3001", authOff: true, want: 403},
		{name: "auth off beyond loopback", host: "localhost:3001", authOff: true, remote: true, want: 401},
	} {
		t.Run(c.name, func(t *testing.T) {
			guard := must(NewGuard(settings.Settings{Home: t.TempDir(), Token: "secret", AuthOff: c.authOff, AllowedHosts: []string{"proxy.test"}}))
			local := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}
			if c.remote {
				local.IP = net.IPv4(192, 0, 2, 1)
			}
			request := httptest.NewRequestWithContext(context.WithValue(t.Context(), http.LocalAddrContextKey, local), http.MethodGet, "/", nil)
			request.Host = c.host
			for line := range strings.Lines(c.headers) {
				name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
				request.Header.Add(name, value)
			}
			reply := httptest.NewRecorder()
			guard.SameOrigin(guard.Authenticated(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))).ServeHTTP(reply, request)
			if reply.Code != c.want {
				t.Errorf("status %d, want %d: %s", reply.Code, c.want, reply.Body)
			}
			if c.want == 401 && !strings.Contains(reply.Body.String(), "porthole token") {
				t.Errorf("the refusal does not say how to get in: %s", reply.Body)
			}
		})
	}
}
