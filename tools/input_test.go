//go:build unix

package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

func (x *term) awaitFile(name, want string) {
	x.Helper()
	testkit.Eventually(x, fmt.Sprintf("%s to hold %.40q", name, want), func() bool {
		got, _ := os.ReadFile(filepath.Join(x.home, name))
		return string(got) == want
	})
}

func TestInputBeforeTheFirstPromptRunsOnce(t *testing.T) {
	x := startShell(t, "bash", "sleep 2; PS1='$ '")
	x.send("echo whole-$((6*7))")
	x.finished(x.wait(tools.WaitRequest{}), "whole-42", 0)
	if text := x.text(); strings.Count(text, "whole-") != 2 {
		t.Fatalf("want one echo and one result:\n%s", text)
	}
}

func TestSendsRunInOrder(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "dash"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			x := startShell(t, shell, "")
			for n := 1; n <= 200; n++ {
				x.send(fmt.Sprintf("echo %d >>order", n))
			}
			x.send("echo >end")
			x.awaitFile("end", "\n")
			if got, _ := os.ReadFile(filepath.Join(x.home, "order")); string(got) != numbers(1, 200)+"\n" {
				t.Fatalf("they ran as %s", strings.Fields(string(got)))
			}
		})
	}
}

func TestWaitCoversCommandsSentOneAfterAnother(t *testing.T) {
	x := startBash(t)
	x.send("sleep 0.3; echo first")
	x.send("sleep 0.3; echo second; (exit 2)")
	if o := x.state(x.wait(tools.WaitRequest{}), tools.StateFinished, "first\n", "\nsecond"); *o.ExitCode != 2 {
		t.Fatal(o)
	}
}

func TestLongLinesArriveWhole(t *testing.T) {
	for _, shell := range []string{"bash", "dash"} {
		for _, size := range []int{999, 4000, 4095, 5000, 100_000} {
			t.Run(fmt.Sprint(shell, size), func(t *testing.T) {
				t.Parallel()
				x, line := startShell(t, shell, ""), strings.Repeat("x", size)
				x.send("echo " + line + " >prompt")
				x.awaitFile("prompt", line+"\n")
				x.send("cat >program")
				x.send(line)
				x.press(line[:size/2])
				x.send(line[size/2:])
				x.send("\x04")
				x.awaitFile("program", line+"\n"+line+"\n")
			})
		}
	}
}

func TestATabAtThePromptIsText(t *testing.T) {
	x := startBash(t)
	x.send("echo 'a\tb' >tab")
	x.awaitFile("tab", "a\tb\n")
}

func TestInterruptOvertakesUnreadInput(t *testing.T) {
	for name, input := range map[string]string{"one line": strings.Repeat("x", 1<<20), "many lines": strings.Repeat("touch leaked\n", 80_000)} {
		t.Run(name, func(t *testing.T) {
			x := startBash(t)
			x.state(x.runWith(tools.RunRequest{Command: "sh -c 'echo on; exec sleep 100'", WaitFor: "on"}), tools.StateMatched)
			x.send(input)
			_, err := x.service.SendInput(t.Context(), tools.SendInputRequest{SessionID: x.id, Text: strings.Repeat("y", 9<<20+1<<19)})
			if err == nil || !strings.Contains(err.Error(), "nothing was sent") {
				t.Fatalf("a full queue gave %v", err)
			}
			x.has(x.send("\x03").Note, "discarded")
			if o := x.wait(tools.WaitRequest{}); o.ExitCode == nil || *o.ExitCode != 130 {
				t.Fatalf("%.300s", o)
			}
			x.expect("ls", "", 0)
		})
	}
}

func TestRunRightAfterAnInterrupt(t *testing.T) {
	x := startBash(t)
	for range 20 {
		x.state(x.runWith(tools.RunRequest{Command: "sh -c 'echo on; exec sleep 100'", WaitFor: "on"}), tools.StateMatched)
		x.send("\x03")
		x.expect("echo back", "back", 0)
	}
}

func TestAnAgentsPasswordIsKeptNowhere(t *testing.T) {
	x := startBash(t)
	x.state(x.run("read -rsp 'Password: ' p; echo ${#p}"), tools.StateNeedsInput)
	x.send("hunter2")
	o := x.state(x.wait(tools.WaitRequest{}), tools.StateFinished, "7")
	listing, err := x.service.Call(t.Context(), "terminal_list", nil)
	x.must(err)
	x.lacks(o.String()+listing.Text+x.text()+x.stored(), "hunter2")
}

func TestInputAfterTheEnd(t *testing.T) {
	x := startBash(t)
	x.state(x.run("echo bye; exit 3"), tools.StateClosed)
	result, err := x.service.Call(t.Context(), "terminal_send_input", map[string]any{"session_id": "test", "text": "ls"})
	x.must(err)
	x.has(result.Text, `"success":false`, "Failed to send input.", "exited with code 3", `"exit_code":3`)
	x.has(x.text(), "bye")
	if o := x.state(x.run("ls"), tools.StateClosed); *o.ExitCode != 3 {
		t.Fatal(o)
	}
}

// Nobody waits for the orphaned shell, so it must leave its home alone.
func TestACommandThatKillsItsHolderWasSent(t *testing.T) {
	x := startBash(t)
	o := x.state(x.run("unset HISTFILE; kill -KILL $PPID"), tools.StateClosed)
	x.has(o.Detail, "lost")
	x.lacks(o.Detail, "Nothing was sent")
}

func TestBadArgumentsSendNothing(t *testing.T) {
	x := startBash(t)
	x.expect("true", "", 0)
	before, err := x.handle().Status(t.Context())
	x.must(err)
	for _, c := range []struct {
		tool      string
		arguments map[string]any
		says      string
	}{
		{"terminal_run", map[string]any{"command": "ls", "wait_for": "(a"}, "RE2"},
		{"terminal_run", map[string]any{"command": "ls", "timeout_ms": -1}, "timeout_ms must be a whole number from 0"},
		{"terminal_run", map[string]any{"command": "ls", "wait_for_port": "70000"}, "to 65535"},
		{"terminal_run", map[string]any{"command": "a\x1b[201~b"}, "control characters"},
		{"terminal_run", map[string]any{}, "command is required"},
		{"terminal_run", map[string]any{"command": "ls", "session_id": "nope"}, "'test' (" + x.id},
		{"terminal_send_keys", map[string]any{"text": "ls", "keys": []string{"Enter", "Warp"}}, "PageUp"},
		{"terminal_search", map[string]any{"pattern": "a(?=b)"}, "lookaround"},
		{"terminal_screen", map[string]any{"cols": 5000}, "cols must be"},
	} {
		if c.arguments["session_id"] == nil {
			c.arguments["session_id"] = x.id
		}
		result, err := x.service.Call(t.Context(), c.tool, c.arguments)
		if x.must(err); !result.IsError {
			t.Errorf("%s took %v", c.tool, c.arguments)
		}
		x.has(result.Text, c.says)
	}
	if after, _ := x.handle().Status(t.Context()); after.Inputs != before.Inputs || after.Size != before.Size {
		t.Fatal("a refused call changed the terminal")
	}
}

func TestCreateOrGetTakesAnID(t *testing.T) {
	x := startBash(t)
	session, err := x.service.CreateOrGet(t.Context(), tools.CreateOrGetRequest{Name: x.id, NoWindow: true})
	if x.must(err); session.Created || session.Name != "test" {
		t.Fatalf("%+v", session)
	}
}
