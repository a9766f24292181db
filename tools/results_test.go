//go:build unix

package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

func TestZshSetUpsThatChangeHowALineIsRead(t *testing.T) {
	t.Parallel()
	for name, rc := range map[string]string{
		"transient prompt": "zle-line-init() { zle .recursive-edit; zle .accept-line }; zle -N zle-line-init",
		"the same, set up late": `late() { zle-line-init() { [[ $CONTEXT == start ]] || return 0; zle .recursive-edit; local r=$?
			PROMPT='> '; zle .reset-prompt; PROMPT='top%% '; if (( r )); then zle .send-break; else zle .accept-line; fi }; zle -N zle-line-init }; precmd_functions+=(late)`,
		"ksh":            "emulate ksh",
		"sh":             "emulate sh",
		"no line editor": "unsetopt zle",
		"single line":    "setopt single_line_zle",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := startShell(t, "zsh", rc)
			x.expect("touch ran; (exit 4)", "", 4)
			x.expect("ls ran\nprintf 'a!b'", "ran\na!b", 0)
			x.send("(exit 5)")
			x.finished(x.wait(tools.WaitRequest{}), "", 5)
			x.person()("echo half")
			x.busy("a person")
			x.lacks(x.text(), "porthole", "133;", "__ph")
		})
	}
}

func TestACommandThatTheShellNeverStartsHasNoExitCode(t *testing.T) {
	t.Parallel()
	for name, widget := range map[string]string{"swallowed": ":", "an empty line": "zle .accept-line"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := startShell(t, "zsh", "")
			x.expect("__porthole_load() { "+widget+" }", "", 0)
			if o := x.state(x.run("touch ran"), tools.StateFinished); o.ExitCode != nil || !strings.Contains(o.Detail, "did not run") {
				t.Fatal(o)
			}
			x.lacksFile("ran")
		})
	}
}

func TestASyntaxErrorAfterManyLines(t *testing.T) {
	inShells(t, allShells, func(x *term, _ string) {
		for _, lines := range []int{0, 3, 40} {
			x.expect("sh -c 'exit 77'", "", 77)
			o := x.state(x.run(strings.Repeat("echo n\n", lines)+"echo )"), tools.StateFinished, ")")
			if o.ExitCode == nil || *o.ExitCode == 0 || *o.ExitCode == 77 || strings.Contains(o.Output, "echo n\n") {
				x.Fatal(o)
			}
		}
		x.expect("echo ok", "ok", 0)
	})
}

func TestOutputAboveTheCommandsFirstRow(t *testing.T) {
	testkit.Program(t, "tput")
	inShells(t, allShells, func(x *term, _ string) {
		x.expect("tput cup 0 0; echo RESULT", "RESULT", 0)
		x.expect(`printf 'one\n\033[2Aabove\n\ntwo\n'`, "above\none\ntwo", 0)
		x.expect("seq 30", numbers(1, 30), 0)
		x.state(x.runWith(tools.RunRequest{Command: "tput cup 2 5; echo READY; " + until("end"), WaitFor: "^READY"}), tools.StateMatched, "READY")
		x.touch("end")
		x.finished(x.wait(tools.WaitRequest{}), "", 0)
	})
}

func TestAShellWhoseOutputGoesToAFile(t *testing.T) {
	inShells(t, posixShells, func(x *term, shell string) {
		content := func(name string) string {
			data, _ := os.ReadFile(filepath.Join(x.home, name))
			text := strings.NewReplacer("\x1b[?1h\x1b=", "", "\x1b[?1l\x1b>", "").Replace(string(data)) // from Debian's own zshrc
			x.lacks(text, "\x1b", "133;", "__ph")
			return text
		}
		x.expect("exec 7>&1 8>&2 2>err.log", "", 0)
		x.expect("echo out; echo err >&2; (exit 3)", "out", 3)
		x.awaitStill()
		x.person()("echo typed\r")
		x.awaitEnd("echo typed")
		x.expect("exec >log", "", 0)
		x.expect("echo filed\n(exit 4)", "", 4)
		x.expect("exec >&7 2>&8", "", 0)
		x.expect("echo a; echo b >&2", "a\nb", 0)
		// dash writes its prompt there, as it does without us.
		if log, errors := content("log"), content("err.log"); log != "filed\n" || errors != "err\n" && shell != "dash" {
			x.Fatalf("the files have %q and %q", log, errors)
		}
		x.awaitPrompt()
		x.person()("exec 2>person.log\r")
		x.awaitEnd("exec 2>person.log")
		x.expect("echo ok", "ok", 0)
		content("person.log")
	})
}

func TestATerminalWithNoEcho(t *testing.T) {
	inShells(t, posixShells, func(x *term, _ string) {
		x.expect("stty -echo", "", 0)
		x.expect("echo ok", "ok", 0)
		x.expect("echo one\necho two", "one\ntwo", 0)
		x.send("echo sent")
		x.finished(x.wait(tools.WaitRequest{}), "sent", 0)
		x.person()("rm ")
		x.busy("a person")
	})
}

func TestSetEEndsTheShellOnlyWhereItWouldWithoutUs(t *testing.T) {
	inShells(t, posixShells, func(x *term, _ string) {
		x.expect("set -e", "", 0)
		x.expect("false && true", "", 1)
		x.expect("echo a\n! true", "a", 1)
		x.expect("echo $?\necho ok", "1\nok", 0)
		x.state(x.run("false\ntouch deployed"), tools.StateClosed)
		x.lacksFile("deployed")
	})
}

func TestAnIncompleteCommandTakesNothingOfOurs(t *testing.T) {
	inShells(t, []string{"bash", "dash"}, func(x *term, _ string) {
		x.state(x.run("true\ncat >open <<E\ntext"), tools.StateFinished)
		x.expect("grep -c -v text open", "0", 1)
		for _, open := range []string{"touch made &&", "echo $(", "echo 'a", "if true; then", "[[ a =="} {
			if o := x.state(x.run("true\n"+open), tools.StateFinished); o.ExitCode == nil || *o.ExitCode == 0 {
				x.Fatal(o)
			}
			x.expect("echo ok", "ok", 0)
		}
		x.lacksFile("made")
	})
}

func TestAQuestionThatEndsLikeAPrompt(t *testing.T) {
	needsReadProbe(t)
	t.Parallel()
	x := startBash(t)
	writeFile(t, filepath.Join(x.home, "ask"), "#!/bin/sh\nprintf 'db> '; read n\n")
	for _, asks := range []string{"read -p 'Name of the database to drop > ' n", "read -ep 'db> ' n", "./ask", `python3 -c 'input("Drop > ")'`} {
		x.has(x.state(x.run(asks), tools.StateNeedsInput).Detail, "Answer with")
		x.busy("waits for input")
		x.send("none")
		x.state(x.wait(tools.WaitRequest{}), tools.StateFinished)
	}
}

// script(1) relays a second terminal in raw mode, as ssh does.
func TestOutputThatEndsLikeAPromptBehindARelay(t *testing.T) {
	needsReadProbe(t)
	testkit.Program(t, "script")
	t.Parallel()
	for _, inner := range []string{"bash --norc", "dash"} {
		t.Run(inner, func(t *testing.T) {
			t.Parallel()
			x := startBash(t)
			x.state(x.run("ENV= PS1='$ ' script -qec '"+inner+"' /dev/null"), tools.StateNeedsInput)
			for _, text := range []string{"cost in $ ", "total: $ "} {
				x.state(x.run("printf '"+text+"'; sleep 1; echo 5"), tools.StateFinished, text+"5")
			}
			x.state(x.runWith(tools.RunRequest{Command: until("end") + "; echo late", TimeoutMS: 200}), tools.StateRunning)
			x.touch("end")
			x.state(x.wait(tools.WaitRequest{}), tools.StateFinished, "late")
		})
	}
}

func TestAWatcherIsNoQuestionAndAMenuIs(t *testing.T) {
	needsReadProbe(t)
	t.Parallel()
	x := startBash(t)
	writeFile(t, filepath.Join(x.home, "a.test.js"), "test('adds', () => expect(1 + 1).toBe(3))\n")
	vitest := fmt.Sprintf("env -i PATH=\"$PATH\" TERM=$TERM node %q --watch --globals", testkit.NodeModule(t, "vitest")+"/vitest.mjs")
	x.state(x.runWith(tools.RunRequest{Command: vitest, WaitFor: "Watching for|Waiting for"}), tools.StateMatched)
	x.awaitQuiet(1000)
	x.state(x.wait(tools.WaitRequest{TimeoutMS: 100}), tools.StateRunning)
	x.listed("running")
	x.interrupt()

	keys := `; process.stdin.setRawMode(true).on("data", process.exit)'`
	x.state(x.runWith(tools.RunRequest{Command: `node -e 'console.log("\x1b[?25l3 passed")` + keys, TimeoutMS: 2000}), tools.StateRunning)
	x.press("", "q")
	x.state(x.run(`node -e 'console.log("\x1b[?25lFramework\n● Vue\n○ React")`+keys), tools.StateNeedsInput)
	x.listed("needs_input")
}

func (x *term) listed(state string) {
	x.Helper()
	// A line editor that polls is seen at work now and then.
	testkit.Eventually(x, "the list to say "+state, func() bool {
		listing, err := x.service.List(x.Context(), tools.ListRequest{})
		x.must(err)
		return slices.ContainsFunc(listing.Terminals, func(terminal tools.Info) bool { return terminal.SessionID == x.id && terminal.State == state })
	})
}

func TestALongCommandThatEndsInAmpersand(t *testing.T) {
	inShells(t, unixShells, func(x *term, _ string) {
		for _, size := range []int{1200, 5000} {
			command := fmt.Sprintf("sh -c 'sleep 0.3; echo READY$1' %s %d &", strings.Repeat("x", size), size)
			x.state(x.runWith(tools.RunRequest{Command: command, WaitFor: fmt.Sprint("READY", size)}), tools.StateMatched)
		}
	})
}

func TestBlankLinesCrowdOutNothing(t *testing.T) {
	t.Parallel()
	x := startBash(t)
	for _, blanks := range []int{23, 1000} {
		o := x.run(fmt.Sprintf(`for i in $(seq 12); do [ $i = 6 ] && echo ERROR; echo ok; yes "" | head -%d; done`, blanks))
		if x.state(o, tools.StateFinished, "ERROR"); strings.Count(o.Output, "ok") != 12 || o.OmittedLines != 0 {
			t.Fatal(o)
		}
	}
	o := x.state(x.run(`seq 1000; echo LAST; yes "" | head -5000`), tools.StateFinished, "1000\nLAST\n[... 5000 blank lines ...]")
	x.has(o.Output, "1\n2\n", "lines left out")
}

func TestACommandIsShownAsWrittenInTheCLocale(t *testing.T) {
	x := startShell(t, "bash", "PS1='$ '; LC_ALL=C")
	x.expect("echo café 配置; echo two", "café 配置\ntwo", 0)
	x.has(x.text(), "$ echo café 配置; echo two\ncafé")
}

func TestCtrlCDropsTheOtherLines(t *testing.T) {
	inShells(t, allShells, func(x *term, _ string) {
		x.state(x.runWith(tools.RunRequest{Command: "echo on\nsleep 100\ntouch deployed", WaitFor: "on"}), tools.StateMatched)
		x.interrupt()
		x.expect("echo ok", "ok", 0)
		x.lacksFile("deployed")
	})
}

func TestADirectoryWhoseNameIsNotUTF8(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("macOS allows no such name")
	}
	inShells(t, unixShells, func(x *term, _ string) {
		x.must(os.Mkdir(filepath.Join(x.home, "caf\xe9"), 0o700))
		x.touch("caf\xe9/menu")
		cwd := x.expect("cd caf*", "", 0).Cwd
		if cwd != x.home+`/caf\xE9` {
			x.Fatalf("the directory is %q", cwd)
		}
		for _, dir := range []string{cwd, filepath.Join(x.home, "caf\xe9")} {
			other := x.beside(tools.CreateOrGetRequest{WorkingDir: dir, Shell: "dash"})
			if o := other.expect("ls", "menu", 0); o.Cwd != cwd {
				x.Fatal(o)
			}
		}
	})
}

// beside starts another terminal in the same registry.
func (x *term) beside(request tools.CreateOrGetRequest) *term {
	x.Helper()
	request.NoWindow, request.Env = true, map[string]string{"HOME": x.home}
	session, err := x.service.CreateOrGet(x.Context(), request)
	x.must(err)
	other := *x
	other.id = session.SessionID
	x.Cleanup(other.close)
	return &other
}

func TestTheSmallestScreens(t *testing.T) {
	inShells(t, unixShells, func(x *term, _ string) {
		for _, size := range [][2]int{{2, 1}, {1, 1}, {2, 2}, {80, 24}} {
			_, err := x.service.Screen(x.Context(), tools.ScreenRequest{SessionID: x.id, Cols: size[0], Rows: size[1]})
			x.must(err)
			x.expect("echo hello", "hello", 0)
			x.expect("echo one\necho two", "one\ntwo", 0)
		}
	})
}
