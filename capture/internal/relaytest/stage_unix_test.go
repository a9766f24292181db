//go:build unix

// Package relaytest tests the relay of package window. It is under capture because the outer
// terminal in these tests is the emulator.
package relaytest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/settings"
	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/window"
)

// The test program is also the holder, and as "attach HOME ID" the relay.
func TestMain(m *testing.M) {
	capture.RunHolderIfAsked()
	if len(os.Args) != 4 || os.Args[1] != "attach" {
		os.Exit(m.Run())
	}
	terminal := must(must(capture.Open(settings.Settings{Home: os.Args[2]})).Find(os.Args[3], capture.Scope{All: true}))
	if err := window.Attach(context.Background(), terminal); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A stage is a private home.
type stage struct {
	*testing.T
	settings.Settings
}

func newStage(t *testing.T) *stage {
	s := &stage{T: t}
	s.Settings, _ = settings.Load()
	s.Home = filepath.Join(t.TempDir(), "home")
	return s
}

// terminal runs sh with the arguments.
func (s *stage) terminal(name string, args ...string) *capture.Terminal {
	created, err := must(capture.Open(s.Settings)).Create(s.Context(), capture.Options{Name: name, Program: append([]string{"sh"}, args...)})
	check(s.T, err)
	s.Cleanup(func() { _ = created.Close(context.Background(), "SIGKILL") })
	return created.Terminal
}

func (s *stage) attachCommand(terminal *capture.Terminal) []string {
	return []string{must(os.Executable()), "attach", s.Home, terminal.ID}
}

func awaitStatus(t *testing.T, terminal *capture.Terminal, what string, condition func(capture.Status) bool) {
	t.Helper()
	testkit.Eventually(t, what, func() bool {
		status, err := terminal.Status(t.Context())
		return err == nil && condition(status)
	})
}
