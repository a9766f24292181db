package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/gorilla/mux"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/access"
	"github.com/porthole-mcp/porthole/window"
)

// sessionPath and the other routes under /api/page belong to the page alone, and may change with it.
const sessionPath = "/api/page/session"

// page serves what the web page needs beyond REST.
type page struct {
	keys          access.Keys
	registry      *capture.Registry
	roster        *roster
	windowProgram string
}

func (p *page) mount(router *mux.Router) {
	const terminals = "/api/page/terminals"
	router.HandleFunc(sessionPath, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }).Methods(http.MethodGet)
	router.HandleFunc(terminals, socketHandler(p.serveList)).Methods(http.MethodGet)
	router.HandleFunc(terminals, p.create).Methods(http.MethodPost)
	router.HandleFunc(terminals+"/{id}", socketHandler(p.serveView)).Methods(http.MethodGet)
	router.HandleFunc(terminals+"/{id}", p.kill).Methods(http.MethodDelete)
	router.HandleFunc(terminals+"/{id}/log", p.serveLog).Methods(http.MethodGet)
	router.HandleFunc(terminals+"/{id}/window", p.openWindow).Methods(http.MethodPost)
	router.MatcherFunc(func(r *http.Request, _ *mux.RouteMatch) bool { return isWebSocket(r) }).HandlerFunc(p.serveEvents)
}

// kill also takes an ended terminal off the list.
func (p *page) kill(w http.ResponseWriter, r *http.Request) {
	terminal, err := p.find(mux.Vars(r)["id"])
	if err == nil {
		err = terminal.Close(r.Context(), "")
	}
	if _, closed := errors.AsType[*capture.EndedError](err); err != nil && !closed {
		failPage(w, err)
	}
}

func (p *page) find(ref string) (*capture.Terminal, error) {
	return p.registry.Find(ref, capture.Scope{All: true})
}

func (p *page) exchangeTicket(w http.ResponseWriter, r *http.Request) {
	var body struct{ Ticket string }
	if !readPageBody(w, r, &body) {
		return
	}
	if pass, err := p.keys.Exchange(body.Ticket); err != nil {
		failPage(w, err)
	} else {
		answerPage(w, map[string]string{"pass": pass})
	}
}

// create puts the terminal in the project of its directory, where an agent that works there sees it.
func (p *page) create(w http.ResponseWriter, r *http.Request) {
	var body struct{ Name, Cwd, Shell string }
	if !readPageBody(w, r, &body) {
		return
	}
	if body.Cwd == "" {
		body.Cwd = "~"
	}
	options := capture.Options{Name: body.Name, Dir: body.Cwd, Shell: body.Shell, Desktop: window.DesktopEnv()}
	if created, err := p.registry.Create(r.Context(), options); err != nil {
		failPage(w, err)
	} else {
		answerPage(w, map[string]string{"id": created.ID})
	}
}

func (p *page) openWindow(w http.ResponseWriter, r *http.Request) {
	terminal, err := p.find(mux.Vars(r)["id"])
	if err != nil {
		failPage(w, err)
		return
	}
	result := window.Open(r.Context(), p.registry.Home(), terminal, p.windowProgram, false)
	answerPage(w, map[string]string{"window": result.State, "reason": result.Reason})
}

func (p *page) serveList(ctx context.Context, conn *websocket.Conn, _ *http.Request) {
	ctx = ignoreInput(ctx, conn)
	p.eachListing(ctx, func(l listing) error {
		open := slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return e.State == capture.Closed || e.State == capture.Expired })
		return wsjson.Write(ctx, conn, map[string]any{"terminals": open, "error": l.problem})
	})
}

// eachListing calls use with the terminals now and at each change, until it fails or ctx ends.
func (p *page) eachListing(ctx context.Context, use func(listing) error) {
	updates, leave := p.roster.subscribe()
	defer leave()
	for {
		select {
		case <-ctx.Done():
			return
		case l := <-updates:
			if use(l) != nil {
				return
			}
		}
	}
}

func (p *page) serveLog(w http.ResponseWriter, r *http.Request) {
	terminal, err := p.find(mux.Vars(r)["id"])
	if err != nil {
		failPage(w, err)
		return
	}
	transcript, _, err := terminal.Transcript(r.Context(), 0)
	if err != nil {
		failPage(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	err = transcript.Blocks(0, func(_ int64, block []byte) bool {
		_, err := w.Write(block)
		return err == nil
	})
	if err != nil {
		panic(http.ErrAbortHandler) // so that part of a log does not pass for all of it
	}
}

func readPageBody(w http.ResponseWriter, r *http.Request, body any) bool {
	const limit = 64 << 10
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, limit)).Decode(body)
	if err != nil {
		access.Refuse(w, http.StatusBadRequest, "The body must be a small JSON object: "+err.Error())
	}
	return err == nil
}

func answerPage(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	_ = json.NewEncoder(w).Encode(body)
}

func failPage(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if _, unknown := errors.AsType[*capture.NotFoundError](err); unknown {
		status = http.StatusNotFound
	} else if errors.Is(err, access.ErrBadTicket) {
		status = http.StatusUnauthorized
	}
	access.Refuse(w, status, err.Error())
}
