// Embed serves Porthole's REST API and MCP server from its own HTTP server, under /porthole, until it
// is interrupted. With -stdio it is an MCP server on standard input and output instead.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/porthole-mcp/porthole/tools"
	"github.com/porthole-mcp/porthole/tools/mcpserver"
	"github.com/porthole-mcp/porthole/web"
)

func main() {
	web.Init() // before flag.Parse: a terminal's holder is this program, with other arguments
	stdio := flag.Bool("stdio", false, "serve MCP on standard input and output")
	flag.Parse()
	if err := run(*stdio); err != nil {
		log.Fatal(err)
	}
}

func run(stdio bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	service, err := tools.New(tools.Options{})
	if err != nil {
		return err
	}
	if stdio {
		return mcpserver.ServeStdio(ctx, service, os.Stdin, os.Stdout)
	}
	return serveHTTP(ctx, service)
}

func serveHTTP(ctx context.Context, service *tools.Service) error {
	// A token for this run alone. Without PORTHOLE_TOKEN, it is the one that `porthole token` prints.
	token := rand.Text()
	if err := os.Setenv("PORTHOLE_TOKEN", token); err != nil {
		return err
	}
	porthole, err := web.NewHandler(service)
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("/porthole/", http.StripPrefix("/porthole", porthole))
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "Your own application") })

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("REST:  http://%[1]s/porthole/terminals\nMCP:   http://%[1]s/porthole/mcp\nToken: %[2]s\n", listener.Addr(), token)
	// No WriteTimeout: a run or a wait keeps its request open.
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
