package window

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/settings"
	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/window/internal/desktop"
)

// The test program is also the holder, the relay, and under other names each stand-in.
func TestMain(m *testing.M) {
	if standIn := standIns()[filepath.Base(os.Args[0])]; standIn != nil {
		if err := standIn(os.Args[1:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	capture.RunHolderIfAsked()
	RunRelayIfAsked()
	os.Exit(m.Run())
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

func create(t *testing.T, s settings.Settings, options capture.Options) *capture.Terminal {
	t.Helper()
	defaults, _ := settings.Load()
	defaults.Home, defaults.KillOnWindowClose = s.Home, s.KillOnWindowClose
	created, err := must(capture.Open(defaults)).Create(t.Context(), options)
	check(t, err)
	t.Cleanup(func() { _ = created.Close(context.Background(), "SIGKILL") })
	return created.Terminal
}

func awaitStatus(t *testing.T, terminal *capture.Terminal, what string, condition func(capture.Status) bool) {
	t.Helper()
	testkit.Eventually(t, what, func() bool {
		status, err := terminal.Status(t.Context())
		return err == nil && condition(status)
	})
}

func openingOn(d desktop.Desktop, home string, terminal *capture.Terminal) *opening {
	return &opening{Desktop: d, patience: patience{testkit.Patience, testkit.Patience}, home: home, terminal: terminal}
}
