// Basic creates a terminal, runs a command, types another, reads the output and ends the terminal.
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

	// Run waits for the command's end, and returns its output alone.
	outcome, err := service.Run(ctx, tools.RunRequest{SessionID: id, Command: "echo hello"})
	if err != nil {
		return err
	}
	fmt.Printf("Run: %s, output %q\n", outcome.State, outcome.Output)
	if outcome.ExitCode != nil {
		fmt.Println("Exit code:", *outcome.ExitCode)
	}

	// WriteTerminal only types. Wait for the result before you read it.
	if _, err := service.WriteTerminal(ctx, tools.WriteTerminalRequest{TerminalID: id, Input: "echo goodbye"}); err != nil {
		return err
	}
	if _, err := service.Wait(ctx, tools.WaitRequest{SessionID: id, WaitFor: "^goodbye$"}); err != nil {
		return err
	}
	read, err := service.ReadTerminal(ctx, tools.ReadTerminalRequest{TerminalID: id})
	if err != nil {
		return err
	}
	fmt.Printf("All that the terminal shows:\n%s\n", read.Output)
	return nil
}
