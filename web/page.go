package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/gorilla/mux"

	"github.com/porthole-mcp/porthole/internal/access"
	"github.com/porthole-mcp/porthole/tools"
)

// sessionPath and the other routes under /api/page belong to the page alone, and may change with it.
const sessionPath = "/api/page/session"

// page serves what the web page needs beyond REST.
type page struct {
	keys    access.Keys
	service *tools.Service // in no project
}

func (p *page) mount(router *mux.Router) {
	const terminals = "/api/page/terminals"
	router.HandleFunc(sessionPath, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }).Methods(http.MethodGet)
	router.HandleFunc(terminals, socketHandler(p.serveList)).Methods(http.MethodGet)
	router.HandleFunc(terminals, p.create).Methods(http.MethodPost)
	router.HandleFunc(terminals+"/{id}", socketHandler(p.serveView)).Methods(http.MethodGet)
	router.HandleFunc(terminals+"/{id}", p.kill).Methods(http.MethodDelete)
	router.HandleFunc(terminals+"/{id}/log", p.serveLog).Methods(http.MethodGet)
	router.HandleFunc(terminals+"/{id}/line", p.submitLine).Methods(http.MethodPost)
	router.HandleFunc(terminals+"/{id}/window", p.openWindow).Methods(http.MethodPost)
	router.MatcherFunc(func(r *http.Request, _ *mux.RouteMatch) bool { return isWebSocket(r) }).HandlerFunc(p.serveEvents)
}

// kill also takes an ended terminal off the list.
func (p *page) kill(w http.ResponseWriter, r *http.Request) {
	err := p.service.Close(r.Context(), tools.CloseRequest{SessionID: mux.Vars(r)["id"]})
	if err != nil && !errors.Is(err, tools.ErrEnded) {
		failPage(w, err)
	}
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
	request := tools.CreateOrGetRequest{Name: body.Name, WorkingDir: body.Cwd, Shell: body.Shell, NoWindow: true}
	if session, err := p.service.CreateOrGet(r.Context(), request); err != nil {
		failPage(w, err)
	} else {
		answerPage(w, map[string]string{"id": session.SessionID})
	}
}

func (p *page) submitLine(w http.ResponseWriter, r *http.Request) {
	var request tools.LineRequest
	if !readPageBody(w, r, &request) {
		return
	}
	request.SessionID = mux.Vars(r)["id"]
	if err := p.service.SubmitLine(r.Context(), request); err != nil {
		failPage(w, err)
	}
}

func (p *page) openWindow(w http.ResponseWriter, r *http.Request) {
	shown, err := p.service.OpenWindow(r.Context(), mux.Vars(r)["id"], false)
	if err != nil && !errors.Is(err, tools.ErrEnded) {
		failPage(w, err)
		return
	}
	answerPage(w, map[string]string{"window": shown.Window, "reason": shown.Detail})
}

func (p *page) serveList(ctx context.Context, conn *websocket.Conn, _ *http.Request) {
	ctx = ignoreInput(ctx, conn)
	for glances, err := range p.service.Watch(ctx) {
		problem := ""
		if err != nil {
			problem = err.Error()
		}
		if wsjson.Write(ctx, conn, map[string]any{"terminals": entriesOf(glances), "error": problem}) != nil {
			return
		}
	}
}

func (p *page) serveLog(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	body := &trackedWriter{Writer: w}
	err := p.service.Logs(r.Context(), tools.LogsRequest{SessionID: mux.Vars(r)["id"]}, body)
	if err != nil && body.begun {
		panic(http.ErrAbortHandler) // so that part of a log does not pass for all of it
	} else if err != nil {
		failPage(w, err)
	}
}

// trackedWriter tells whether it is too late to answer with an error.
type trackedWriter struct {
	io.Writer
	begun bool
}

func (t *trackedWriter) Write(data []byte) (int, error) {
	t.begun = true
	return t.Writer.Write(data)
}

func readPageBody(w http.ResponseWriter, r *http.Request, body any) bool {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(body)
	if err != nil {
		access.Refuse(w, http.StatusBadRequest, "The body must be a JSON object of at most 10 MB: "+err.Error())
	}
	return err == nil
}

func answerPage(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	_ = json.NewEncoder(w).Encode(body)
}

func failPage(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if errors.Is(err, tools.ErrNotFound) {
		status = http.StatusNotFound
	} else if errors.Is(err, tools.ErrQuestionGone) {
		status = http.StatusGone
	} else if errors.Is(err, access.ErrBadTicket) {
		status = http.StatusUnauthorized
	}
	access.Refuse(w, status, err.Error())
}
