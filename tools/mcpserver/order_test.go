//go:build unix

package mcpserver_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

func TestARunTakesEffectAfterTheInputSentBeforeIt(t *testing.T) {
	c := serve(t).withTerminal()
	id := c.call("terminal_create_or_get", object{"name": "t"})["session_id"]
	refs := [][2]any{{"t", "t"}, {"t", id}, {id, "t"}, {id, id}}
	for round := range 100 {
		dir, ref := filepath.Join(c.home, strconv.Itoa(round)), refs[round%len(refs)]
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		sent := c.begin("terminal_send_input", object{"session_id": ref[0], "text": "cd " + dir})
		got := c.call("terminal_run", object{"session_id": ref[1], "command": "pwd"})
		if got["state"] != "finished" || got["output"] != dir || got["exit_code"] != 0.0 {
			t.Fatalf("round %d, to %v: pwd after cd %s gave %v", round, ref, dir, got)
		}
		c.expect(sent, `"success":true`)
	}
}

func TestTheHistoryNamesEachClient(t *testing.T) {
	first := serve(t).initialize("claude-code", object{}).createTerminal()
	second := serveAt(t, first.home).initialize("Visual Studio Code", object{})
	first.call("terminal_run", object{"session_id": "t", "command": "echo one"})
	second.call("terminal_run", object{"session_id": "t", "command": "echo two"})
	first.call("terminal_send_input", object{"session_id": "t", "text": "echo three"})
	first.call("terminal_wait", object{"session_id": "t"})

	history, err := library(t, first.home).History(t.Context(), "t")
	var got []string
	for _, command := range history {
		got = append(got, command.By+": "+command.Command)
	}
	if want := []string{"claude-code: echo one", "Visual Studio Code: echo two", "claude-code: echo three"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("the history is %q (%v)", got, err)
	}
}
