//go:build unix

package tools_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

var (
	posixShells = []string{"bash", "zsh", "dash"}
	unixShells  = []string{"bash", "zsh", "dash", "fish"}
	allShells   = []string{"bash", "zsh", "dash", "fish", "pwsh"}
)

// inShells runs a test in each shell, at its first prompt.
func inShells(t *testing.T, shells []string, test func(x *term, shell string)) {
	t.Parallel()
	for _, shell := range shells {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			x := startShell(t, shell, "")
			x.expect("echo ok", "ok", 0)
			x.awaitPrompt()
			test(x, shell)
		})
	}
}

// as is the same terminal for another client.
func (x *term) as(name string) *term {
	other := *x
	other.service = x.service.Session(name)
	return &other
}

func (x *term) exists(name string) bool {
	_, err := os.Stat(filepath.Join(x.home, name))
	return err == nil
}

func (x *term) lacksFile(name string) {
	x.Helper()
	if x.exists(name) {
		x.Fatalf("%s was made", name)
	}
}

func (x *term) touch(name string) { writeFile(x.T, filepath.Join(x.home, name), "") }

// until is a command that ends once the file exists.
func until(name string) string { return "sh -c 'until test -e " + name + "; do sleep 0.02; done'" }

// refusesAll tries every way to type at once, and wants each to be refused in those words.
func (x *term) refusesAll(words string) {
	x.Helper()
	ctx, failures := x.Context(), make(chan string)
	for _, try := range []func() (any, error){
		func() (any, error) {
			return x.service.SendInput(ctx, tools.SendInputRequest{SessionID: x.id, Text: "touch glued"})
		},
		func() (any, error) {
			return x.service.WriteTerminal(ctx, tools.WriteTerminalRequest{TerminalID: x.id, Input: "touch glued"})
		},
		func() (any, error) {
			return x.service.SendKeys(ctx, tools.SendKeysRequest{SessionID: x.id, Text: "touch glued", Keys: []string{"Enter"}})
		},
		func() (any, error) {
			return nil, x.service.SubmitLine(ctx, tools.LineRequest{SessionID: x.id, Text: "touch glued"})
		},
	} {
		go func() {
			_, err := try()
			failures <- fmt.Sprint(err)
		}()
	}
	for range 4 {
		defer x.has(<-failures, "Nothing was sent", words)
	}
	x.lacks(x.text(), "glued")
}

func (x *term) busy(words string) {
	x.Helper()
	x.has(x.state(x.runWith(tools.RunRequest{Command: "touch glued", TimeoutMS: 300}), tools.StateBusy).Detail, "Nothing was sent", words)
	x.lacks(x.text(), "glued")
}

func (x *term) history() (commands []string) {
	x.Helper()
	all, err := x.service.History(x.Context(), x.id)
	x.must(err)
	for _, c := range all {
		commands = append(commands, c.By+": "+c.Command)
	}
	return commands
}

func (x *term) awaitEnd(command string) {
	x.Helper()
	testkit.Eventually(x, "the end of "+command, func() bool {
		status, err := x.handle().Status(x.Context())
		x.must(err)
		return status.Last != nil && status.Last.Text == command
	})
}

func TestAPersonsLineIsLeftAlone(t *testing.T) {
	inShells(t, allShells, func(x *term, _ string) {
		x.touch("notes.txt")
		person := x.person()
		person("rm -f notes.txt ")
		x.refusesAll("a person has begun a line")
		x.busy("a person has begun a line")
		person("more.txt\r")
		x.awaitEnd("rm -f notes.txt more.txt")
		x.expect("echo ok", "ok", 0)
		x.lacksFile("glued")
	})
}

func TestTextFollowsALineThatIsFinishedInTime(t *testing.T) {
	inShells(t, unixShells, func(x *term, _ string) {
		person, done := x.person(), make(chan tools.Outcome)
		person("touch fir")
		go func() {
			o, _ := x.service.Run(x.Context(), tools.RunRequest{SessionID: x.id, Command: "ls first"})
			done <- o
		}()
		person("st\r")
		if o := <-done; o.State != tools.StateBusy {
			x.finished(o, "first", 0)
		}
		x.awaitPrompt()
		x.expect("ls first", "first", 0)
	})
}

func TestALineIsAPersonsWhereverItsCursorIs(t *testing.T) {
	inShells(t, allShells, func(x *term, shell string) {
		person := x.person()
		for _, keys := range []string{"  echo abc\x1b[H", "echo abc\x01", "\x1b[A", "\x1b[200~echo a\recho b\r\x1b[201~"} {
			if (shell == "dash" || shell == "pwsh") && strings.HasPrefix(keys, "\x1b") {
				continue // dash has no history, and neither asks for bracketed pastes
			}
			person(keys)
			x.busy("a person")
			person("\x03")
			x.expect("echo ok", "ok", 0)
			x.awaitPrompt()
		}
	})
}

func TestALineThatWasErasedIsFree(t *testing.T) {
	inShells(t, unixShells, func(x *term, _ string) {
		person := x.person()
		for _, keys := range []string{"abc\x7f\x7f\x7f", "abc def\x15", "abc\x17", "\x1b[I\x1b[O", "\x1b[A\x1b[B", "\r", "é字\x7f\x7f"} {
			person(keys)
			x.expect("echo ok", "ok", 0)
			x.awaitPrompt()
		}
	})
}

func TestAContinuedLineIsItsAuthors(t *testing.T) {
	inShells(t, unixShells, func(x *term, shell string) {
		person := x.person()
		for _, keys := range []string{"rm -rf build \\\r", "echo 'open\r", "true &&\r", "cat <<E\rtext\r"} {
			if shell == "fish" && strings.Contains(keys, "<<") {
				continue
			}
			person(keys)
			x.busy("waits for the rest of a line that a person began")
			x.refusesAll("waits for the rest of a line that a person began")
			person("\x03")
			x.expect("echo ok", "ok", 0)
			x.awaitPrompt()
		}
	})
}

func TestAClientGoesOnWithItsOwnLine(t *testing.T) {
	inShells(t, unixShells, func(x *term, _ string) {
		x.press("echo one")
		x.as("other").refusesAll(`the client "agent" has begun a line`)
		x.busy("keys that this client sent earlier")
		x.send(" 'two")
		x.has(x.state(x.wait(tools.WaitRequest{}), tools.StateNeedsInput).Detail, "rest of the command")
		x.as("agent").busy(`rest of a line that the client "agent" began`)
		x.busy("rest of a line that this client began")
		x.send("three'")
		x.finished(x.wait(tools.WaitRequest{}), "one two\nthree", 0)
	})
}

func TestTheRestOfALostLineIsRefused(t *testing.T) {
	inShells(t, unixShells, func(x *term, _ string) {
		person := x.person()
		for i, c := range []struct{ begun, keys string }{{"echo ", "\x03"}, {"echo ", "\x15\r"}, {"echo \\\r", "\x03"}} {
			x.press(fmt.Sprintf("true %d; %s", i, c.begun))
			x.awaitStill()
			before := x.text()
			person(c.keys)
			testkit.Eventually(x, "the person's keys", func() bool { return x.text() != before })
			x.awaitPrompt()
			_, err := x.service.SendInput(x.Context(), tools.SendInputRequest{SessionID: x.id, Text: "touch rest"})
			x.has(fmt.Sprint(err), "Nothing was sent", "cancelled or changed the line that this client began")
			x.send("echo whole")
			x.finished(x.wait(tools.WaitRequest{}), "whole", 0)
			x.lacksFile("rest")
			x.awaitPrompt()
		}
	})
}

func TestAPersonMayEnterAClientsLine(t *testing.T) {
	inShells(t, unixShells, func(x *term, _ string) {
		x.press("echo offered >file")
		x.person()("\r")
		x.awaitFile("file", "offered\n")
		x.send("echo next >file")
		x.awaitFile("file", "next\n")
	})
}

func TestALineInAnInnerShellIsLeftAlone(t *testing.T) {
	needsReadProbe(t)
	t.Parallel()
	for _, inner := range []string{"bash --norc", "dash", "script -qec 'bash --norc' /dev/null", "script -qec dash /dev/null"} {
		t.Run(inner, func(t *testing.T) {
			t.Parallel()
			x := startBash(t)
			x.state(x.run("ENV= PS1='in$ ' "+inner), tools.StateNeedsInput)
			person := x.person()
			for _, keys := range []string{"echo hi > ", "rm x", "rm -rf build \\\r", "cat <<E\rtext\r"} {
				person(keys)
				x.awaitStill()
				x.busy("a person")
				x.refusesAll("a person")
				person("\x03")
				x.state(x.run("echo ok"), tools.StateFinished, "ok")
			}
			person("echo do'ne'\r")
			x.awaitText("done\n")
			x.state(x.run("echo ok"), tools.StateFinished, "ok")
			x.lacksFile("glued")
		})
	}
}

func TestWhatAPersonTypesAheadIsLeftAlone(t *testing.T) {
	inShells(t, unixShells, func(x *term, _ string) {
		person := x.person()
		for i, keys := range []string{"rm x ", "rm x \\\r"} {
			end := fmt.Sprint("end", i)
			x.state(x.runWith(tools.RunRequest{Command: "echo on; " + until(end) + "; seq 30", WaitFor: "on"}), tools.StateMatched)
			person(keys)
			x.refusesAll("a person")
			x.touch(end)
			x.state(x.wait(tools.WaitRequest{}), tools.StateFinished)
			x.busy("a person")
			person("\x03")
			x.expect("echo ok", "ok", 0)
		}
	})
}

func TestKeysThatAProgramHasReadAreInNobodysWay(t *testing.T) {
	testkit.Program(t, "less")
	inShells(t, allShells, func(x *term, _ string) {
		person := x.person()
		x.state(x.run("seq 500 | less"), tools.StateNeedsInput)
		person("j")
		person("\x1b[B")
		x.press("", "j")
		person("q")
		x.state(x.wait(tools.WaitRequest{}), tools.StateFinished)
		x.expect("echo ok", "ok", 0)
	})
}

func TestAClientIsToldOfItsOwnStrayKey(t *testing.T) {
	testkit.Program(t, "less")
	inShells(t, allShells, func(x *term, _ string) {
		x.state(x.run("seq 500 | less"), tools.StateNeedsInput)
		x.press("", "q", "q")
		x.busy("keys that this client sent earlier")
		x.busy("ctrl+c")
		x.press("", "ctrl+c")
		x.expect("echo ok", "ok", 0)
	})
}

func TestAKeyThatWaitsForAnotherSpoilsNoCommand(t *testing.T) {
	t.Parallel()
	for name, c := range map[string][2]string{
		"bash": {"bash"}, "zsh": {"zsh"}, "fish": {"fish"}, "dash": {"dash"}, "pwsh": {"pwsh"},
		"bash vi": {"bash", "set -o vi"}, "zsh vi": {"zsh", "bindkey -v"}, "fish vi": {"fish", "fish_vi_key_bindings"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := startShell(t, c[0], c[1])
			x.expect("echo ok", "ok", 0)
			x.press("", "Escape")
			x.expect("echo ok", "ok", 0)
			x.press("", "Escape")
			x.send("echo sent")
			x.finished(x.wait(tools.WaitRequest{}), "sent", 0)
			x.awaitPrompt()
			x.person()("\x1b")
			x.expect("echo ok", "ok", 0)
		})
	}
}

func TestALineThatCtrlCDoesNotClear(t *testing.T) {
	t.Parallel()
	x := startShell(t, "bash", "trap '' INT")
	x.expect("true", "", 0)
	person := x.person()
	person("rm x ")
	x.awaitText("rm x")
	person("\x03")
	x.state(x.run("touch glued"), tools.StateBusy)
	person("\x15")
	x.expect("ls", "", 0)
}

func TestAWaitReportsItsOwnCommand(t *testing.T) {
	inShells(t, allShells, func(x *term, _ string) {
		person, slow := x.person(), "echo on; "+until("end")+"; sh -c 'exit 7'"
		x.service = x.service.Client("cli")
		x.state(x.runWith(tools.RunRequest{Command: slow, WaitFor: "on"}), tools.StateMatched)
		x.touch("end")
		x.awaitEnd(slow)
		for i := range 40 { // more than a holder keeps of the newest
			x.awaitPrompt()
			person(fmt.Sprint("echo ", i, "\r"))
			x.awaitEnd(fmt.Sprint("echo ", i))
		}
		x.service = x.service.Client("cli") // as another process of the command line is
		o := x.wait(tools.WaitRequest{})
		x.finished(o, "on", 7)
		x.has(o.Command, "exit 7")
		o = x.wait(tools.WaitRequest{})
		x.finished(o, "39", 0)
		x.has(o.Command, "echo 39")
	})
}

func TestAWaitAfterARequestIsForThePerson(t *testing.T) {
	inShells(t, allShells, func(x *term, _ string) {
		person := x.person()
		x.send("sh -c 'exit 5'")
		x.awaitEnd("sh -c 'exit 5'")
		_, err := x.service.Show(x.Context(), tools.ShowRequest{SessionID: x.id, Message: "Log in, please"})
		x.must(err)
		x.state(x.wait(tools.WaitRequest{TimeoutMS: 300}), tools.StateRunning)
		x.awaitPrompt()
		person("sh -c 'exit 6'\r")
		x.finished(x.wait(tools.WaitRequest{}), "", 6)
	})
}

func TestAnAnswerIsDroppedWithItsQuestion(t *testing.T) {
	needsReadProbe(t)
	t.Parallel()
	x := startBash(t)
	const asks = "read -rsp 'Password: ' p"
	x.state(x.run(asks), tools.StateNeedsInput)
	var glance tools.Glance
	for glances := range x.service.Watch(t.Context()) {
		if glance = glances[0]; glance.Waiting == "secret" {
			break
		}
	}
	x.person()("\r")
	x.awaitEnd(asks)
	_, err := x.service.SendInput(t.Context(), tools.SendInputRequest{SessionID: x.id, Text: "hunter2"})
	x.has(fmt.Sprint(err), "no longer waits for it")
	for _, secret := range []bool{true, false} {
		err = x.service.SubmitLine(t.Context(), tools.LineRequest{SessionID: x.id, Text: "hunter2", Asker: glance.Asker, Secret: secret})
		x.has(fmt.Sprint(err), "dropped")
	}
	x.send("echo told")
	x.finished(x.wait(tools.WaitRequest{}), "told", 0)

	// Here the command goes on, and would leave the answer to the next prompt.
	x.state(x.run("read -rp 'Name: ' n; "+until("end")), tools.StateNeedsInput)
	x.person()("\r")
	_, err = x.service.SendInput(t.Context(), tools.SendInputRequest{SessionID: x.id, Text: "hunter2"})
	x.has(fmt.Sprint(err), "no longer waits for it")
	x.touch("end")
	x.state(x.wait(tools.WaitRequest{}), tools.StateFinished)
	x.lacks(x.text()+x.stored(), "hunter2")
}

func TestACallThatGaveUpOnAStoppedHolderDoesNothing(t *testing.T) {
	t.Parallel()
	for name, call := range map[string]func(x *term) error{
		"a run's time limit": func(x *term) error {
			_, err := x.service.Run(x.Context(), tools.RunRequest{SessionID: x.id, Command: "touch late", TimeoutMS: 100})
			return err
		},
		"a cancelled send": func(x *term) error {
			ctx, cancel := context.WithCancel(x.Context())
			time.AfterFunc(200*time.Millisecond, cancel)
			_, err := x.service.SendInput(ctx, tools.SendInputRequest{SessionID: x.id, Text: "touch late"})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := startBash(t)
			x.expect("true", "", 0)
			resume := x.stopHolder()
			err := call(x)
			if resume(); err == nil {
				t.Fatal("a stopped holder answered")
			}
			x.awaitStill()
			x.expect("ls", "", 0)
		})
	}
}

func (x *term) stopHolder() (resume func()) {
	x.Helper()
	record, err := x.handle().Record()
	x.must(err)
	x.must(syscall.Kill(record.HolderPID, syscall.SIGSTOP))
	testkit.Eventually(x, "the holder to stop", func() bool {
		ctx, cancel := context.WithTimeout(x.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := x.handle().Status(ctx)
		return err != nil
	})
	return func() { x.must(syscall.Kill(record.HolderPID, syscall.SIGCONT)) }
}

func TestEachCommandHasItsAuthor(t *testing.T) {
	inShells(t, unixShells, func(x *term, shell string) {
		one, two, person := x.as("one"), x.as("two"), x.person()
		one.expect("echo 1", "1", 0)
		two.state(two.runWith(tools.RunRequest{Command: "echo on; " + until("end"), WaitFor: "on"}), tools.StateMatched)
		person("echo 3\r")
		one.send("echo 4")
		person("echo 5\r")
		x.touch("end")
		x.awaitEnd("echo 5")
		want := []string{"agent: echo ok", "one: echo 1", "two: echo on; " + until("end"), "person: echo 3", "one: echo 4", "person: echo 5"}
		if shell == "dash" { // which does not say what it runs, so of lines typed ahead only the last is sure
			want[3], want[4] = "unknown: ", "unknown: "
		}
		if got := x.history(); strings.Join(got, "\n") != strings.Join(want, "\n") {
			x.Fatalf("the history is %q", got)
		}
	})
}

func TestAPausedTerminalIsThePersons(t *testing.T) {
	t.Parallel()
	x := startBash(t)
	x.expect("true", "", 0)
	x.must(x.handle().Pause(t.Context(), true))
	if o := x.state(x.run("touch no"), tools.StateBusy); o.HeldBy != "person" {
		t.Fatal(o)
	}
	for _, text := range []string{"touch no", "\x03"} {
		_, err := x.service.SendInput(t.Context(), tools.SendInputRequest{SessionID: x.id, Text: text})
		x.has(fmt.Sprint(err), "a person has taken this terminal")
	}
	x.must(x.service.SubmitLine(t.Context(), tools.LineRequest{SessionID: x.id, Text: "touch yes"}))
	x.awaitEnd("touch yes")
	x.must(x.handle().Pause(t.Context(), false))
	x.expect("ls", "yes", 0)
}
