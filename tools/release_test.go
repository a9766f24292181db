//go:build unix

package tools_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

// lastRelease builds the commit in scripts/last-release, and returns the program.
func lastRelease(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	extract := exec.CommandContext(t.Context(), "sh", "-c", `git archive -o "$0/source.tar" "$(cat scripts/last-release)" && tar -xf "$0/source.tar" -C "$0"`, dir)
	if extract.Dir = testkit.Root(t); extract.Run() != nil {
		testkit.Missing(t, "the last release's commit (git fetch --unshallow)")
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-buildvcs=false", "-o", "old", "./cmd/porthole")
	build.Dir = dir
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return filepath.Join(dir, "old")
}

// old runs the last release's command line on this registry.
func (x *term) old(program string, args ...string) (output string, code int) {
	x.Helper()
	command := exec.CommandContext(x.Context(), program, args...)
	command.Dir, command.Env = x.home, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + x.home, "PORTHOLE_HOME=" + x.service.Home(), "PORTHOLE_PROJECT=test", "PORTHOLE_TERMINAL=none", "PORTHOLE_SHELL=bash",
	}
	text, _ := command.Output()
	return strings.TrimSpace(string(text)), command.ProcessState.ExitCode()
}

// startOld has the last release start a terminal, which this version then drives.
func startOld(t *testing.T, program string) *term {
	x := startBash(t)
	var session tools.Session
	output, _ := x.old(program, "new", "old", "--json")
	x.must(json.Unmarshal([]byte(output), &session))
	other := *x
	other.id = session.SessionID
	t.Cleanup(other.close)
	other.expect("echo ok; (exit 3)", "ok", 3)
	if status, err := other.handle().Status(t.Context()); err != nil || status.Gated {
		t.Fatalf("this is no old holder: %+v, %v", status, err)
	}
	return &other
}

func TestWithTheLastRelease(t *testing.T) {
	t.Parallel()
	program := lastRelease(t)
	for name, test := range map[string]func(x *term){
		"its holder runs, waits, asks and is interrupted": func(x *term) {
			x.expect("echo a\necho b", "a\nb", 0)
			x.send("echo sent; (exit 4)")
			x.finished(x.wait(tools.WaitRequest{}), "sent", 4)
			x.press("echo keys", "Enter")
			x.awaitEnd("echo keys")
			x.state(x.runWith(tools.RunRequest{Command: "echo on; sleep 100", WaitFor: "^on"}), tools.StateMatched)
			x.listed("running")
			x.interrupt()
			x.state(x.run(`read -p 'Go? [y/N] ' a; echo "<$a>"`), tools.StateNeedsInput)
			x.send("y")
			x.state(x.wait(tools.WaitRequest{}), tools.StateFinished, "<y>")
			x.has(strings.Join(x.history(), "\n"), "echo sent")
		},
		"its holder says what it cannot do": func(x *term) {
			x.has(fmt.Sprint(x.handle().Pause(x.Context(), true)), "older version")
			x.person()("rm ")
			x.state(x.runWith(tools.RunRequest{Command: "touch glued", TimeoutMS: 300}), tools.StateBusy)
			x.person()("\x15")
			x.has(x.send("true").Note, "older version")
		},
		"its holder, stopped, types nothing later": func(x *term) {
			resume := x.stopHolder()
			_, err := x.service.Run(x.Context(), tools.RunRequest{SessionID: x.id, Command: "touch late", TimeoutMS: 100})
			resume()
			x.has(fmt.Sprint(err), "does not answer")
			x.expect("ls", "", 0)
		},
		"its ended terminal is read": func(x *term) {
			x.state(x.run("echo bye; exit 9"), tools.StateClosed)
			if o := x.state(x.wait(tools.WaitRequest{Since: new(int64(0))}), tools.StateClosed, "ok", "bye"); *o.ExitCode != 9 {
				x.Fatal(o)
			}
		},
		"its client drives a new holder": func(x *term) {
			if output, code := x.old(program, "run", "test", "echo new; (exit 5)"); output != "new" || code != 5 {
				x.Fatalf("%q, %d", output, code)
			}
			fresh := *x // x keeps its id, by which the old terminal is closed
			fresh.id = "test"
			fresh.person()("rm ")
			if _, code := x.old(program, "send", "test", "glued"); code == 0 {
				x.Fatal("a refusal passed for success")
			}
			x.lacks(fresh.text(), "glued")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(startOld(t, program))
		})
	}
}
