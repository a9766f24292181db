// Spinners shows that an animation costs a reader one line, whether a program redraws it in place or
// prints each frame on a line of its own. Its commands need a Unix shell.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/porthole-mcp/porthole/tools"
)

const (
	redrawn = `printf '\r%s Installing' ⠋ ⠙ ⠹ ⠸ ⠼ ⠴; printf '\rInstalled 42 packages\n'`
	printed = `printf '%s Building\n' ⠋ ⠙ ⠹ ⠸ ⠼ ⠴; echo Built`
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

	// A redrawn line is stored as a person last saw it.
	outcome, err := service.Run(ctx, tools.RunRequest{SessionID: id, Command: redrawn})
	if err != nil {
		return err
	}
	fmt.Printf("--- redrawn in place\n%s\n", outcome.Output)

	// Printed frames are all stored, and each read chooses.
	if _, err := service.Run(ctx, tools.RunRequest{SessionID: id, Command: printed}); err != nil {
		return err
	}
	for _, strip := range []bool{true, false} {
		read, err := service.ReadTerminal(ctx, tools.ReadTerminalRequest{TerminalID: id, Since: &outcome.Cursor, StripSpinner: &strip})
		if err != nil {
			return err
		}
		fmt.Printf("--- a line a frame, StripSpinner %t\n%s\n", strip, read.Output)
	}
	return nil
}
