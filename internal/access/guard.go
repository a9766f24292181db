package access

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/settings"
)

// protocolPrefix starts the WebSocket subprotocol that carries a credential, as a browser cannot set
// a header there.
const protocolPrefix = "bearer."

// Guard applies the rules of docs/web.md, "Who gets in".
type Guard struct {
	Keys
	authOff bool
	allowed []string // PORTHOLE_ALLOWED_HOSTS
	own     []string // the names that the user asked us to listen on
}

// NewGuard fails if there is no token and none can be stored.
func NewGuard(s settings.Settings) (*Guard, error) {
	g := &Guard{Keys: NewKeys(s), authOff: s.AuthOff, allowed: s.AllowedHosts, own: []string{s.RESTHost, s.WebHost}}
	_, err := g.stored()
	return g, err
}

// SameOrigin turns away other sites, whatever credential they show.
func (g *Guard) SameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("X-Frame-Options", "DENY")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case arrivedOnLoopback(r) && !g.knowsHost(r.Host):
			Refuse(w, http.StatusForbidden, fmt.Sprintf("The host %q is not a loopback name. Use localhost, or add the name to PORTHOLE_ALLOWED_HOSTS.", r.Host))
		case !g.isOwnOrigin(r):
			Refuse(w, http.StatusForbidden, fmt.Sprintf("Requests from the origin %q are not accepted: only Porthole's own page may call it from a browser.", r.Header.Get("Origin")))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// Authenticated lets through only those who show the token or a pass.
func (g *Guard) Authenticated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shown := credential(r)
		if g.authOff && arrivedOnLoopback(r) || shown != "" && g.Admits(shown) {
			next.ServeHTTP(w, r)
			return
		}
		problem := "This needs a token."
		if shown != "" {
			problem = "The token is not valid."
		}
		w.Header().Set("WWW-Authenticate", `Bearer realm="porthole"`)
		Refuse(w, http.StatusUnauthorized, problem+" Send the header `Authorization: Bearer TOKEN`, with the server's PORTHOLE_TOKEN or else what `porthole token` prints.")
	})
}

// Refuse answers with an error in the shape that the REST routes use.
func Refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": http.StatusText(status), "message": message})
}

func credential(r *http.Request) string {
	if scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(value)
	}
	for _, protocol := range settings.List(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ",")) {
		if value, ok := strings.CutPrefix(protocol, protocolPrefix); ok {
			return value
		}
	}
	return ""
}

// arrivedOnLoopback looks at the connection, since a handler in somebody else's server knows no listener.
func arrivedOnLoopback(r *http.Request) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && local.IP.IsLoopback()
}

func (g *Guard) knowsHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return isLoopbackName(name) || listed(g.own, name) || listed(g.allowed, name) || listed(g.allowed, host)
}

func isLoopbackName(name string) bool {
	if address, err := netip.ParseAddr(name); err == nil {
		return address.IsLoopback()
	}
	name = strings.TrimSuffix(strings.ToLower(name), ".")
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// isOwnOrigin compares ports too: a dev server on localhost is another site. An allowed host counts
// because a proxy may rewrite Host.
func (g *Guard) isOwnOrigin(r *http.Request) bool {
	if len(r.Header.Values("Origin")) == 0 {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil || origin.Scheme != "https" && (origin.Scheme != "http" || r.TLS != nil) {
		return false
	}
	return strings.EqualFold(origin.Host, r.Host) || listed(g.allowed, origin.Host)
}

func listed(names []string, name string) bool {
	return name != "" && slices.ContainsFunc(names, func(entry string) bool { return strings.EqualFold(entry, name) })
}
