// Reading shows each way to read a long output: its head, its tail, both, page by page, and by search.
// Its command needs a Unix shell.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/porthole-mcp/porthole/tools"
)

func main() {
	tools.Init() // lets this program hold its own terminals, so no porthole needs to be installed
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	service, err := tools.New(tools.Options{})
	if err != nil {
		return err
	}
	terminal, err := service.CreateTerminal(ctx, tools.CreateTerminalRequest{})
	if err != nil {
		return err
	}
	id := terminal.TerminalID
	// Without this, the terminal would outlive the program.
	defer func() { err = errors.Join(err, service.Close(ctx, tools.CloseRequest{SessionID: id})) }()

	if _, err := service.Run(ctx, tools.RunRequest{SessionID: id, Command: "seq 1000"}); err != nil {
		return err
	}
	for _, mode := range []string{"head", "tail", "head-tail"} {
		read, err := service.ReadTerminal(ctx, tools.ReadTerminalRequest{TerminalID: id, Mode: mode, HeadLines: 4, TailLines: 4})
		if err != nil {
			return err
		}
		fmt.Printf("--- %s\n%s\n", mode, read.Output)
	}
	if err := page(ctx, service, id); err != nil {
		return err
	}
	found, err := service.Search(ctx, tools.SearchRequest{SessionID: id, Pattern: "^777$", Context: 1})
	if err != nil {
		return err
	}
	fmt.Printf("--- search\n%s\n", found)
	return nil
}

// page passes each cursor back, which gives every finished line exactly once.
func page(ctx context.Context, service *tools.Service, id string) error {
	fmt.Println("--- pages")
	for since, more := int64(0), true; more; {
		read, err := service.ReadTerminal(ctx, tools.ReadTerminalRequest{TerminalID: id, Mode: "head", HeadLines: 400, Since: &since})
		if err != nil {
			return err
		}
		fmt.Printf("from line %d to line %d\n", since, read.Cursor)
		since, more = read.Cursor, read.HasMore
	}
	return nil
}
