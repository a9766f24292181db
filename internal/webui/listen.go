package webui

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/porthole-mcp/porthole/internal/settings"
)

// ErrBusy means that another program has the port.
var ErrBusy = errors.New("is in use")

// Listener is an open port, with the settings' certificate if they name one.
type Listener struct {
	Address
	sockets []net.Listener
}

// Address says where a server is.
type Address struct {
	URL     string `json:"url"` // without a final slash
	Port    int    `json:"port"`
	Warning string `json:"warning,omitempty"`
}

// Listen opens a port; 0 takes any. It refuses settings that would open a shell to the network.
func Listen(s settings.Settings, host string, port int) (*Listener, error) {
	secure, err := tlsConfig(s)
	if err != nil {
		return nil, err
	}
	host = strings.Trim(cmp.Or(host, "localhost"), "[]")
	ip, err := resolve(host)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w; set REST_HOST and WEB_UI_HOST to an address of this machine", host, err)
	}
	if s.AuthOff && !ip.IsLoopback() {
		return nil, fmt.Errorf("PORTHOLE_AUTH=off would give a shell to everybody who can reach %s; unset it, or listen on localhost", host)
	}
	l := &Listener{}
	if err := l.bind(ip, port); err != nil {
		return nil, err
	}
	// A browser may take localhost for either address, so the port is ours only if both are.
	if strings.EqualFold(host, "localhost") && errors.Is(l.bind(net.IPv6loopback, l.Port), ErrBusy) {
		l.Close()
		if port == 0 {
			return Listen(s, host, 0)
		}
		return nil, fmt.Errorf("port %d %w", port, ErrBusy)
	}
	l.describe(host, ip, secure != nil)
	if s.AuthOff {
		l.Warning = "The server runs with PORTHOLE_AUTH=off, so every user of this machine can use your terminals."
	}
	for i := 0; secure != nil && i < len(l.sockets); i++ {
		l.sockets[i] = tls.NewListener(l.sockets[i], secure)
	}
	return l, nil
}

func resolve(host string) (net.IP, error) {
	if strings.EqualFold(host, "localhost") {
		return net.IPv4(127, 0, 0, 1), nil
	}
	address, err := net.ResolveIPAddr("ip", host)
	if err != nil {
		return nil, err
	}
	return address.IP, nil
}

func (l *Listener) bind(ip net.IP, port int) error {
	socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: ip, Port: port})
	if isTaken(err) {
		return fmt.Errorf("port %d %w", port, ErrBusy)
	} else if err != nil {
		return err
	}
	l.sockets, l.Port = append(l.sockets, socket), socket.Addr().(*net.TCPAddr).Port
	return nil
}

func isTaken(err error) bool {
	// Winsock has its own numbers, and denies access to the port ranges that Hyper-V reserves.
	const denied, inUse = syscall.Errno(10013), syscall.Errno(10048)
	return errors.Is(err, syscall.EADDRINUSE) || runtime.GOOS == "windows" && (errors.Is(err, inUse) || errors.Is(err, denied))
}

func (l *Listener) describe(host string, ip net.IP, secure bool) {
	scheme := "https"
	if !secure {
		scheme = "http"
		if !ip.IsLoopback() {
			l.Warning = fmt.Sprintf("Listening on %s with plain HTTP: whoever can watch the network can take the token and use your terminals. "+
				"Set PORTHOLE_TLS_CERT and PORTHOLE_TLS_KEY, or listen on localhost and use an SSH tunnel.", host)
		}
	}
	if ip.IsUnspecified() {
		host = "localhost"
	}
	l.URL = scheme + "://" + net.JoinHostPort(host, strconv.Itoa(l.Port))
}

func tlsConfig(s settings.Settings) (*tls.Config, error) {
	if s.TLSCert == "" && s.TLSKey == "" {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(settings.ExpandHome(s.TLSCert), settings.ExpandHome(s.TLSKey))
	if err != nil {
		return nil, fmt.Errorf("PORTHOLE_TLS_CERT and PORTHOLE_TLS_KEY must name a certificate and its key, in PEM: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}

// Close gives the port up.
func (l *Listener) Close() {
	for _, socket := range l.sockets {
		_ = socket.Close()
	}
}

// Serve answers requests until ctx ends, which ends theirs too. It closes the listener.
func (l *Listener) Serve(ctx context.Context, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 20 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0), // mostly browsers that distrust a certificate
	}
	defer l.Close()
	defer server.Close()
	failed := make(chan error, len(l.sockets))
	for _, socket := range l.sockets {
		go func() { failed <- server.Serve(socket) }()
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return fmt.Errorf("serve %s: %w", l.URL, err)
	}
}
