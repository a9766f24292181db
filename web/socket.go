package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
)

const (
	pingEvery = 30 * time.Second
	// stallLimit ends a connection whose other end takes nothing for this long. The page reconnects.
	stallLimit = time.Minute
)

func isWebSocket(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

// socketHandler runs serve on a WebSocket until it returns, the other end is gone or the server stops.
func socketHandler(serve func(ctx context.Context, conn *websocket.Conn, r *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// The guard has checked the origin, by rules that know of proxies.
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"porthole"}, InsecureSkipVerify: true})
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		go func() {
			defer cancel()
			keepAlive(ctx, conn)
		}()
		serve(ctx, conn, r)
	}
}

// keepAlive notices a tab on a laptop that was shut, which would else count as a visitor for ever.
func keepAlive(ctx context.Context, conn *websocket.Conn) {
	for {
		select {
		case <-time.After(pingEvery):
		case <-ctx.Done():
			return
		}
		limited, cancel := context.WithTimeout(ctx, stallLimit)
		err := conn.Ping(limited)
		cancel()
		if err != nil {
			return
		}
	}
}

// ignoreInput drops what the other end sends. The returned context ends with the connection.
func ignoreInput(ctx context.Context, conn *websocket.Conn) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for {
			if _, _, err := conn.Read(ctx); err != nil {
				return
			}
		}
	}()
	return ctx
}
