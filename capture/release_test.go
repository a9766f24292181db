package capture

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/porthole-mcp/porthole/capture/internal/history"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

// The files in testdata/v1 were left by a real terminal, and never change: a later format adds its own.
func TestATerminalOfVersion1IsStillRead(t *testing.T) {
	s := newShelf(t)
	if err := os.CopyFS(s.Home(), os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	terminal, err := s.Find("build", Scope{Project: "example"})
	if err != nil {
		t.Fatal(err)
	}
	transcript, status, err := terminal.Transcript(t.Context(), 0)
	if err != nil || status.State != wire.Exited || *status.ExitCode != 3 || status.Size.Cols != 90 || status.Line != 505 {
		t.Fatalf("%+v, %v", status, err)
	}

	want := []string{`$ printf '\e[7m配置\e[m\nend'; (exit 7)`, "配置", "$ seq -f 'line %g' 500"}
	for n := range 500 {
		want = append(want, fmt.Sprint("line ", n+1))
	}
	var lines []string
	err = transcript.Scan(0, history.All, func(_ int64, line []byte) bool {
		lines = append(lines, string(line))
		return true
	})
	if err != nil || !slices.Equal(lines, append(want, "$ exit 3", "exit")) {
		t.Errorf("lines %q, %v", lines, err)
	}

	commands, err := terminal.Commands(t.Context())
	if err != nil || len(commands) != 3 || *commands[0].ExitCode != 7 || commands[1].EndLine != 503 || commands[2].By != wire.ByPerson {
		t.Errorf("commands %+v, %v", commands, err)
	}
}
