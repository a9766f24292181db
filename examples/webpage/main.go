// Webpage mounts Porthole's page and REST routes under /terminals/ in a server of its own, and
// prints a link to a terminal there. Build the page first:
//
//	make page && go run ./examples/webpage
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/porthole-mcp/porthole/tools"
	"github.com/porthole-mcp/porthole/web"
)

func main() {
	web.Init()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	service, err := tools.New(tools.Options{AllProjects: true})
	if err != nil {
		return err
	}
	handler, err := web.NewHandler(service)
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("/terminals/", http.StripPrefix("/terminals", handler))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	go func() { _ = server.Serve(listener) }()

	session, err := service.CreateOrGet(ctx, tools.CreateOrGetRequest{NoWindow: true})
	if err != nil {
		return err
	}
	ticket, err := web.Ticket(service)
	if err != nil {
		return err
	}
	fmt.Printf("Open http://%s/terminals/terminal/%s#ticket=%s\nPress Ctrl-C to stop.\n", listener.Addr(), session.SessionID, ticket)
	<-ctx.Done()
	return service.Close(context.Background(), tools.CloseRequest{SessionID: session.SessionID})
}
