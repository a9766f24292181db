//go:build unix

package tools_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

func sparePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// serverScript writes a server that runs the preamble first, and returns the command that starts it.
func (x *term) serverScript(port int, preamble string) string {
	path := filepath.Join(x.home, "server.js")
	writeFile(x.T, path, fmt.Sprintf(`%s; require("net").createServer((c) => c.destroy()).listen(%d, "127.0.0.1", () => console.log("pid", process.pid));`, preamble, port))
	return testkit.Program(x.T, "node") + " " + path
}

// sibling opens another terminal for the same client.
func (x *term) sibling(name string) *term {
	x.Helper()
	session, err := x.service.CreateOrGet(x.Context(), tools.CreateOrGetRequest{
		Name: name, Shell: testkit.Program(x.T, "bash"), WorkingDir: x.home, NoWindow: true, Env: map[string]string{"HOME": x.home},
	})
	x.must(err)
	other := *x
	other.id = session.SessionID
	x.Cleanup(other.close)
	return &other
}

func pidIn(x *term, output string) int {
	x.Helper()
	_, rest, _ := strings.Cut(output, "pid ")
	pid, err := strconv.Atoi(strings.TrimSpace(strings.SplitN(rest, "\n", 2)[0]))
	x.must(err)
	return pid
}

func (x *term) awaitDeath(pid int) {
	x.Helper()
	testkit.Eventually(x, "the process's end", func() bool { return syscall.Kill(pid, 0) != nil })
}

func TestRestartEndsWhatWillNotStopAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	const deaf = `for (const s of ["SIGINT", "SIGTERM"]) process.on(s, () => {})`
	for name, c := range map[string]struct{ preamble, wrapper, signal string }{
		"a polite server":                 {"", "%s", ""},
		"one that ignores every signal":   {deaf, "%s", "SIGKILL"},
		"a child in a session of its own": {`if (!process.argv[2]) return require("child_process").spawn(process.execPath, [__filename, 1], {detached: true, stdio: "inherit"})`, "%s", "SIGTERM"},
		"one that moves the shell":        {"", "cd sub && %s", ""},
		"a loop":                          {deaf, "while :; do %s; done", "SIGKILL"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x, port := startBash(t), sparePort(t)
			x.expect("mkdir sub; kept=yes", "", 0)
			bystander := pidIn(x, x.run(`sleep 1000 & echo pid $!; sleep 0.05`).Output)
			command := fmt.Sprintf(c.wrapper, x.serverScript(port, c.preamble))
			old := pidIn(x, x.state(x.runWith(tools.RunRequest{Command: command, WaitFor: `^pid \d+$`}), tools.StateMatched).Output)

			again := x.state(x.runWith(tools.RunRequest{Restart: true, WaitFor: `^pid \d+$`}), tools.StateMatched)
			if pidIn(x, again.Output) == old || again.Command != command || !strings.Contains(again.Note, c.signal) || c.signal == "" && again.Note != "" {
				t.Errorf("got %s", again)
			}
			x.awaitDeath(old)
			if syscall.Kill(bystander, 0) != nil {
				t.Error("an earlier job was ended")
			}
			if c.signal == "" {
				x.finished(x.runWith(tools.RunRequest{Restart: true, Command: "echo $kept"}), "yes", 0)
			}
			x.must(x.service.Close(t.Context(), tools.CloseRequest{SessionID: x.id, Signal: "SIGKILL"}))
		})
	}
}

func TestRestartInEachShell(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"zsh", "fish", "dash", "pwsh"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			x, port := startShell(t, shell, ""), sparePort(t)
			const odd = `it's $a "b" \ ‘c’`
			x.must(os.MkdirAll(filepath.Join(x.home, strings.ReplaceAll(odd, `\`, ""), "sub"), 0o700))
			x.state(x.run("cd it*"), tools.StateFinished)
			x.state(x.runWith(tools.RunRequest{Command: "cd sub && " + x.serverScript(port, ""), WaitForPort: port}), tools.StateMatched)
			x.state(x.runWith(tools.RunRequest{Restart: true, WaitForPort: port}), tools.StateMatched)

			deaf := x.serverScript(port, `process.on("SIGINT", () => {})`) + "; echo went on"
			x.state(x.runWith(tools.RunRequest{Restart: true, Command: deaf, WaitForPort: port}), tools.StateMatched)
			x.finished(x.runWith(tools.RunRequest{Restart: true, Command: "echo next"}), "next", 0)
			x.lacks(x.text(), "\nwent on")
		})
	}
}

func TestRestartLeavesWhatIsAPersons(t *testing.T) {
	t.Parallel()
	x := startBash(t)
	refused := func(why string) {
		t.Helper()
		if _, err := x.service.Run(t.Context(), tools.RunRequest{SessionID: x.id, Restart: true}); err == nil || !strings.Contains(err.Error(), why) {
			t.Fatalf("want %q, got %v", why, err)
		}
	}
	x.awaitPrompt()
	refused("no command to run again")
	x.person()("echo mine\r")
	x.finished(x.wait(tools.WaitRequest{}), "mine", 0)
	refused("was a person's")

	pid := pidIn(x, x.runWith(tools.RunRequest{Command: `sh -c 'echo pid $$; exec sleep 1000'`, WaitFor: `^pid`}).Output)
	x.must(x.service.Pause(t.Context(), x.id))
	if out := x.state(x.runWith(tools.RunRequest{Restart: true}), tools.StateBusy); out.HeldBy != "person" || syscall.Kill(pid, 0) != nil {
		t.Errorf("got %s", out)
	}
	x.must(x.service.Resume(t.Context(), x.id))
}

func TestATakenPortNamesItsOwner(t *testing.T) {
	t.Parallel()
	x, port := startBash(t), sparePort(t)
	command, second := x.serverScript(port, ""), x.sibling("second")
	pid := pidIn(x, x.runWith(tools.RunRequest{Command: command, WaitFor: `^pid \d+$`}).Output)
	for _, request := range []tools.RunRequest{{Command: command}, {Command: "sleep 0.1", WaitForPort: port}} {
		x.has(second.runWith(request).Note, fmt.Sprintf("Port %d is taken by terminal 'test' (%s)", port, x.id), fmt.Sprint("process ", pid))
	}
	x.interrupt()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	x.must(err)
	defer listener.Close()
	x.has(second.run(command).Note, fmt.Sprintf("taken by process %d ", os.Getpid()), "in no terminal")
}

func TestWaitingOnSeveralLeavesTheLosersUnread(t *testing.T) {
	t.Parallel()
	a := startBash(t)
	b, idle := a.sibling("b"), a.sibling("idle")
	first := func(request tools.WaitRequest) tools.Outcome {
		out, err := a.service.WaitAny(t.Context(), tools.WaitAnyRequest{SessionIDs: []string{"test", "idle", "b", b.id}, WaitRequest: request})
		a.must(err)
		return out
	}
	idle.awaitPrompt()
	a.runWith(tools.RunRequest{Command: "echo go; until [ -e one ]; do sleep 0.02; done; echo fine; sleep 1000", WaitFor: "^go"})
	b.runWith(tools.RunRequest{Command: "echo go; until [ -e two ]; do sleep 0.02; done; echo ERROR here; until [ -e three ]; do sleep 0.02; done; (exit 4)", WaitFor: "^go"})
	writeFile(t, filepath.Join(a.home, "one"), "")
	a.awaitText("\nfine")
	if out := a.state(first(tools.WaitRequest{WaitFor: "ERROR", TimeoutMS: 50}), tools.StateRunning); out.Output != "" || out.Name != "" {
		t.Errorf("nobody won, and got %s", out)
	}
	writeFile(t, filepath.Join(a.home, "two"), "")
	if out := a.state(first(tools.WaitRequest{WaitFor: "ERROR"}), tools.StateMatched, "ERROR here"); out.Name != "b" || out.SessionID != b.id {
		t.Errorf("got %s", out)
	}
	writeFile(t, filepath.Join(a.home, "three"), "")
	a.finished(first(tools.WaitRequest{}), "", 4)
	a.state(a.wait(tools.WaitRequest{WaitFor: "fine"}), tools.StateMatched, "fine")
}

func TestNewestPassesOverAStaleResult(t *testing.T) {
	t.Parallel()
	x := startBash(t)
	x.runWith(tools.RunRequest{Command: "echo go; until [ -e a ]; do sleep 0.02; done; echo result: passed; echo result: failed; echo watching; sleep 1000", WaitFor: "^go"})
	writeFile(t, filepath.Join(x.home, "a"), "")
	x.awaitText("\nwatching")
	x.has(x.state(x.wait(tools.WaitRequest{WaitFor: "^result", Newest: true, QuietMS: 100}), tools.StateMatched).Detail, "newest of 2 matches: result: failed")
	if _, err := x.service.Wait(t.Context(), tools.WaitRequest{SessionID: x.id, Newest: true}); err == nil {
		t.Error("newest went without a pattern")
	}
}

func TestALostTerminalGoesOnWhereItWas(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} { // a power cut, and a shutdown
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			x := startShell(t, "dash", "")
			x.expect("mkdir sub; cd sub", "", 0)
			const command = "echo ran >>../runs; echo before; sleep 1000"
			x.runWith(tools.RunRequest{Command: command, WaitFor: "^before"})
			x.stored()
			record, err := x.handle().Record()
			x.must(err)
			x.must(syscall.Kill(record.HolderPID, signal))
			want := tools.Previous{SessionID: x.id, Name: "test", Cwd: filepath.Join(x.home, "sub"), Command: command}
			testkit.Eventually(t, "the loss", func() bool {
				lost, _ := x.service.Lost()
				return slices.Equal(lost, []tools.Previous{want})
			})

			session, err := x.service.CreateOrGet(t.Context(), tools.CreateOrGetRequest{Name: "test", NoWindow: true})
			x.must(err)
			next := *x
			next.id = session.SessionID
			t.Cleanup(next.close)
			if session.Previous == nil || *session.Previous != want || session.Cwd != want.Cwd {
				t.Fatalf("got %+v, %+v", session, session.Previous)
			}
			x.has(next.run("cat ../runs; echo $0").Output, "ran\n/", "dash")
			x.has(x.text(), "before")
		})
	}
}

func TestTheListIsShortAndSaysWhatIsElsewhere(t *testing.T) {
	t.Parallel()
	x := startBash(t)
	x.expect("false", "", 1)
	result, err := x.service.Call(t.Context(), "terminal_list", nil)
	x.must(err)
	var text struct{ Terminals []map[string]any }
	x.must(json.Unmarshal([]byte(result.Text), &text))
	want := fmt.Sprintf("map[cwd:%s last_command:false last_exit_code:1 name:test platform:%s session_id:%s state:idle]", x.home, text.Terminals[0]["platform"], x.id)
	if got := fmt.Sprint(text.Terminals[0]); got != want || result.Structured.(tools.Listing).Terminals[0].PID == 0 {
		t.Errorf("got %s, want %s", got, want)
	}
	other, err := tools.New(tools.Options{Home: x.service.Home(), Project: "other"})
	x.must(err)
	listing, err := other.List(t.Context(), tools.ListRequest{})
	x.must(err)
	x.has(listing.Note, "Other projects have 1 running")
}
