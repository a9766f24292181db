//go:build unix

package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

func TestCallsShareAConnection(t *testing.T) {
	terminal := create(t, newRegistry(t), Options{})
	status := terminal.awaitPrompt()
	socket := filepath.Join(terminal.Dir(), "socket")
	check(t, os.Rename(socket, socket+".away")) // so that no other can be opened
	defer func() { check(t, os.Rename(socket+".away", socket)) }()
	must(terminal.Watch(t.Context(), status, false, time.Millisecond))
	terminal.send("echo sha''red\r")
	terminal.awaitLine("shared")
}

func TestACancelledCallLeavesNoReplyForTheNext(t *testing.T) {
	terminal := create(t, newRegistry(t), Options{})
	terminal.awaitPrompt()
	ctx, cancel := context.WithTimeout(t.Context(), longestKeptWait/100)
	defer cancel()
	if _, err := terminal.Watch(ctx, wire.Status{Events: 1 << 60}, false, longestKeptWait); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("the watch ended with %v", err)
	}
	if screen, _, err := terminal.Screen(t.Context()); screen == nil {
		t.Errorf("no screen came: %v", err)
	}
}

func TestAKeptConnectionToAKilledHolderMeansLost(t *testing.T) {
	terminal := create(t, newRegistry(t), Options{Shell: "sh"})
	check(t, syscall.Kill(terminal.awaitPrompt().HolderPID, syscall.SIGKILL))
	terminal.awaitState(wire.Lost)
}

func TestFewConnectionsAreKept(t *testing.T) {
	r := newRegistry(t)
	var terminals []testTerminal
	for i := range maxIdle + 2 {
		terminals = append(terminals, create(t, r, Options{Name: fmt.Sprint("t", i), Shell: "sh"}))
	}
	for round := range 2 {
		for _, terminal := range append(terminals, terminals[maxIdle:]...) {
			if status := must(terminal.Status(t.Context())); status.ID != terminal.ID {
				t.Fatalf("round %d: %s answered for %s", round, status.ID, terminal.ID)
			}
		}
		if kept := len(r.idle.conns); kept != maxIdle {
			t.Errorf("%d are kept", kept)
		}
		r.idle.closeAll()
	}
}
