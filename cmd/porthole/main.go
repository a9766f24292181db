// Porthole gives coding agents named, persistent terminals in real windows.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	_ "github.com/porthole-mcp/porthole/cmd/porthole/early" // holders and relays never reach main
	"github.com/porthole-mcp/porthole/web"
)

// exitCode ends the program with that status and no message.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	web.Init()
	err := rootCommand().ExecuteContext(context.Background())
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "porthole:", err)
		os.Exit(1)
	}
}
