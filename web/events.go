package web

import (
	"context"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// serveEvents is the WebSocket that scripts use, which reports on all terminals. The events start before
// it accepts the connection, so that a client gets all that happens from then on and nothing older.
func (p *page) serveEvents(w http.ResponseWriter, r *http.Request) {
	reporting, stop := context.WithCancel(r.Context())
	defer stop()
	events, err := p.service.Events(reporting)
	if err != nil {
		failPage(w, err)
		return
	}
	socketHandler(func(ctx context.Context, conn *websocket.Conn, _ *http.Request) {
		ctx = ignoreInput(ctx, conn)
		context.AfterFunc(ctx, stop)
		for event := range events {
			if wsjson.Write(ctx, conn, event) != nil {
				return
			}
		}
	})(w, r)
}
