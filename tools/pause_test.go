//go:build unix

package tools_test

import (
	"testing"

	"github.com/porthole-mcp/porthole/tools"
)

func TestOnlyAPersonClosesAPausedTerminal(t *testing.T) {
	t.Parallel()
	x := startBash(t)
	x.must(x.service.Pause(t.Context(), "test"))
	if err := x.service.Close(t.Context(), tools.CloseRequest{SessionID: x.id}); err == nil {
		t.Fatal("a client closed it")
	}
	x.must(x.service.Resume(t.Context(), "test"))
	x.expect("echo alive", "alive", 0)
	x.must(x.service.Pause(t.Context(), "test"))
	x.must(x.service.Close(t.Context(), tools.CloseRequest{SessionID: x.id, ByPerson: true}))
	x.state(x.run("true"), tools.StateClosed)
}
