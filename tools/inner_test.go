//go:build linux

package tools_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

var innerShells = []string{"bash", "zsh", "fish", "dash", "busybox ash"}

// startOuter is a bash whose home keeps every shell from asking questions of its own.
func startOuter(t *testing.T) *term {
	x := startBash(t)
	writeFile(t, filepath.Join(x.home, ".zshrc"), "HISTFILE=~/.zsh_history SAVEHIST=100\n")
	writeFile(t, filepath.Join(x.home, rcFiles["fish"]), "set fish_greeting\n")
	return x
}

func (x *term) pathOf(shell string) string {
	name, rest, _ := strings.Cut(shell, " ")
	return strings.TrimSpace(testkit.Program(x, name) + " " + rest)
}

func (x *term) enter(command string) tools.Outcome {
	x.Helper()
	o := x.state(x.run(command), tools.StateNeedsInput)
	x.has(o.Detail, "It has started a shell")
	return o
}

func (x *term) leave(code int) tools.Outcome {
	x.Helper()
	o := x.run(fmt.Sprint("exit ", code))
	x.finished(o, o.Output, code)
	return o
}

func TestInnerShells(t *testing.T) {
	for _, shell := range innerShells {
		for way, delay := range map[string]time.Duration{"here": -1, "ssh": 0, "slow ssh": 100 * time.Millisecond} {
			t.Run(shell+"/"+way, func(t *testing.T) {
				t.Parallel()
				x := startOuter(t)
				command, host := x.pathOf(shell), ""
				if delay >= 0 {
					command = x.serveSSH(command, delay).command
					host, _ = os.Hostname()
				}
				if o := x.enter(command); o.Host != host {
					t.Errorf("the host is %q", o.Host)
				}
				x.lacks(x.text(), "133", "stty", "__porthole")
				x.expectExact(shell)
				if o := x.leave(5); o.Host != "" || o.Cwd != x.home {
					t.Errorf("back outside: %s", o)
				}
				x.expect("echo $?", "5", 0)
			})
		}
	}
}

func TestThreeShellsDeepBehindSSH(t *testing.T) {
	t.Parallel()
	x := startOuter(t)
	host, _ := os.Hostname()
	x.enter(x.serveSSH("bash -l", 0).command)
	if os.Getuid() == 0 {
		x.enter("su -m -s /bin/bash nobody")
		x.expect("id -un", "nobody", 0)
	} else {
		x.enter("unshare -r")
	}
	x.enter("bash")
	if o := x.expect("cd /tmp; (exit 7)", "", 7); o.Cwd != "/tmp" || o.Host != host {
		t.Errorf("got %s", o)
	}
	x.finished(x.runWith(tools.RunRequest{Command: "cat <<'END'\n" + numbered(200) + "\nEND", MaxChars: 20000}), numbered(200), 0)
	if o := x.state(x.run(`read -rsp 'Password: ' p; echo; echo ${#p}`), tools.StateNeedsInput); !o.Secret {
		t.Errorf("not a secret: %s", o)
	}
	x.send("hunter2")
	x.has(x.state(x.wait(tools.WaitRequest{}), tools.StateFinished).Output, "7")
	x.expect(`echo -n "cost in $ "; sleep 1; echo 5`, "cost in $ 5", 0)

	listed, err := x.service.List(t.Context(), tools.ListRequest{})
	x.must(err)
	x.has(fmt.Sprintf("%+v", listed), host, "/tmp")
	x.leave(3)
	x.expect("false", "", 1)
	if o := x.run("exit"); o.ExitCode == nil || *o.ExitCode != 1 {
		t.Errorf("a bare exit gives %s", o)
	}
	x.leave(9)
	history, err := x.service.History(t.Context(), x.id)
	x.must(err)
	for _, entry := range history {
		if (entry.Host == "") != strings.HasPrefix(entry.Command, "ssh ") {
			t.Errorf("%q ran on %q", entry.Command, entry.Host)
		}
	}
	x.lacks(x.stored(), "hunter2")
}

func TestADroppedConnection(t *testing.T) {
	t.Parallel()
	x := startOuter(t)
	server := x.serveSSH("bash", 0)
	x.enter(server.command)
	x.state(x.runWith(tools.RunRequest{Command: "echo up; sleep 100", WaitFor: "^up"}), tools.StateMatched)
	server.cut()
	o := x.state(x.wait(tools.WaitRequest{}), tools.StateFinished)
	if x.has(o.Detail, "unknown", "255"); o.ExitCode != nil || o.Host != "" {
		t.Errorf("got %s", o)
	}
	x.finished(x.wait(tools.WaitRequest{}), "", 255)

	// The shell above says nothing while its line goes on.
	x.enter(server.command + "; read -p 'Again? ' answer")
	server.cut()
	x.awaitScreen("Again?")
	x.awaitQuiet(300)
	x.state(x.run("echo no"), tools.StateBusy)
}

func TestAPersonEntersAShell(t *testing.T) {
	t.Parallel()
	for _, shell := range innerShells {
		t.Run(shell, func(t *testing.T) {
			x := startOuter(t)
			person := x.person()
			x.awaitPrompt()
			person(x.serveSSH(x.pathOf(shell), 20*time.Millisecond).command + "\r")
			x.awaitInner(1)
			person("echo hi > ")
			x.state(x.runWith(tools.RunRequest{Command: "pwd", TimeoutMS: 100}), tools.StateBusy)
			person("made; sh -c 'exit 4'\r")
			testkit.Eventually(x, "the person's command", func() bool {
				o := x.wait(tools.WaitRequest{})
				return o.ExitCode != nil && *o.ExitCode == 4
			})
			x.expect("cat made", "hi", 0)
			person("\x04")
			x.awaitInner(0)
			x.expect("echo $SSH_CONNECTION", "", 0)
		})
	}
}

func (x *term) awaitInner(depth int) {
	x.Helper()
	testkit.Eventually(x, "the shell", func() bool {
		status, err := x.handle().Status(x.Context())
		x.must(err)
		return len(status.Outer) == depth && status.Phase == "prompt"
	})
}

func TestAShellInABareReadOnlyRoot(t *testing.T) {
	t.Parallel()
	if exec.Command("unshare", "-rmu", "true").Run() != nil {
		t.Skip("this system allows no namespaces")
	}
	x := startOuter(t)
	x.expect(`mkdir -p root/bin root/tmp && for f in /bin/busybox $(ldd /bin/busybox | grep -o '/[^ ]*'); do cp --parents $f root; done
for p in ash sh cat stty uname wc sleep touch; do ln -s busybox root/bin/$p; done`, "", 0)
	before := x.run("find root | sort | cksum").Output
	o := x.enter(`unshare -rmu sh -c 'hostname box; mount --bind root root; mount -o remount,bind,ro root; exec chroot root /bin/ash'`)
	if o.Host != "box" || o.Cwd != "/" {
		t.Errorf("got %s", o)
	}
	x.expect("touch /tmp/x", "touch: /tmp/x: Read-only file system", 1)
	x.expectExact("ash")
	x.leave(2)
	x.expect("find root | sort | cksum", before, 0)
}

// script(1) stands in for wsl.exe, which also relays a terminal of the other system's.
func TestATerminalWhoseShellIsWSL(t *testing.T) {
	t.Parallel()
	wsl := filepath.Join(t.TempDir(), "wsl")
	writeFile(t, wsl, "#!/bin/sh\nWSL_DISTRO_NAME=Ubuntu exec "+testkit.Program(t, "script")+" -qec bash /dev/null\n")
	x := startShell(t, wsl, "")
	if o := x.expect("(exit 3)", "", 3); o.Host != "Ubuntu" {
		t.Errorf("got %s", o)
	}
	x.expectExact("bash")
	x.state(x.run("exit 4"), tools.StateClosed)
}

func TestExecKeepsExactResults(t *testing.T) {
	t.Parallel()
	x := startOuter(t)
	x.expect("again() { exec bash; }", "", 0)
	for _, command := range []string{"again", "exec zsh", "exec " + x.pathOf("fish"), "exec dash", "exec bash"} {
		x.state(x.run(command), tools.StateFinished)
		x.expect("sh -c 'echo one; exit 3'\necho two", "one\ntwo", 0)
		x.awaitInner(0)
	}
	x.state(x.run("exit 4"), tools.StateClosed)
}

func TestAStartUpFileThatStartsAnotherProgram(t *testing.T) {
	t.Parallel()
	for _, rc := range []string{"exec " + testkit.Program(t, "fish"), `[ -n "$TMUX" ] || exec tmux -L porthole-test new -A`} {
		x := startShell(t, "bash", rc)
		x.expect(`echo "in$TMUX"; sh -c 'exit 3'`, "in", 3)
	}
}

func TestOnlyAKnownStarterIsGreeted(t *testing.T) {
	t.Parallel()
	const router = "#!/bin/sh\nwhile printf 'router# ' && read -r line; do echo \"$line\" >>got; done\n"
	for command, want := range map[string]int{"./router": 1, "./router; bash": 1, "PATH=.:$PATH; ssh router": 2} {
		x := startOuter(t)
		writeFile(t, filepath.Join(x.home, "router"), router)
		writeFile(t, filepath.Join(x.home, "ssh"), router)
		x.state(x.run(command), tools.StateNeedsInput)
		x.send("show")
		var got []byte
		testkit.Eventually(x, "the line", func() bool {
			got, _ = os.ReadFile(filepath.Join(x.home, "got"))
			return strings.HasSuffix(string(got), "show\n")
		})
		if x.awaitQuiet(300); strings.Count(x.text(), "router#") != want+1 || strings.Count(string(got), "\n") != want {
			t.Errorf("%s got %q", command, got)
		}
	}
}

func TestInnerShellsCanBeLeftAlone(t *testing.T) {
	t.Setenv("PORTHOLE_NESTED", "off")
	x := startOuter(t)
	x.has(x.state(x.run("bash"), tools.StateNeedsInput).Detail, "no exit codes")
	x.person()("echo hi > ")
	x.state(x.runWith(tools.RunRequest{Command: "pwd", TimeoutMS: 100}), tools.StateBusy)
}

func TestAnInnerShellKeepsNothingOfOurs(t *testing.T) {
	t.Parallel()
	for shell, file := range map[string]string{"bash": ".bash_history", "zsh": ".zsh_history"} {
		x := startOuter(t)
		secret := x.run("echo $__porthole_mark").Output
		x.enter(shell)
		x.lacks(x.run("echo $__porthole_mark; env").Output, secret)
		x.person()("echo mine\r")
		x.awaitText("\nmine")
		x.leave(0)
		if saved, _ := os.ReadFile(filepath.Join(x.home, file)); string(saved) != "echo mine\n" {
			t.Errorf("%s has %q", file, saved)
		}
	}
}

func TestSeededCommandsInAndOutOfShells(t *testing.T) {
	t.Parallel()
	steps := 300
	if os.Getenv("PORTHOLE_STRESS") != "" {
		steps = 10_000
	}
	x, random := startOuter(t), rand.New(rand.NewPCG(13, 1))
	starters := []string{x.serveSSH("bash", 0).command}
	for _, shell := range innerShells {
		starters = append(starters, x.pathOf(shell))
	}
	depth, entered := 0, 0
	for i := range steps {
		switch choice, code := random.IntN(20), random.IntN(120); {
		case choice == 0 && depth < 3:
			x.enter(starters[random.IntN(len(starters))])
			depth, entered = depth+1, entered+1
		case choice == 1 && depth > 0:
			x.leave(code)
			depth--
		default:
			text := fmt.Sprint(i, strings.Repeat("-", []int{0, 0, 0, 100, 2000}[random.IntN(5)]))
			x.expect(fmt.Sprintf("echo %s%ssh -c 'exit %d'", text, []string{"; ", "\n"}[random.IntN(2)], code), text, code)
		}
	}
	t.Logf("figure: %d commands, %d shells entered, none wrong", steps, entered)
}
