//go:build unix

package tools_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

func TestDriveVim(t *testing.T) {
	testkit.Program(t, "vim")
	x := startBash(t)
	x.expect("echo earlier", "earlier", 0)
	x.state(x.run("vim -u NONE -N notes"), tools.StateNeedsInput, "~\n~")
	x.press("ifirst\nsecond", "Escape", "Up", "A", "Space", "!", "Escape")
	if screen := x.awaitScreen("first !\nsecond"); !screen.FullScreen || screen.CursorRow != 0 {
		t.Fatalf("%+v", screen)
	}
	x.has(x.text(), "first !\nsecond\n~")
	x.state(x.run("ls"), tools.StateBusy)
	x.press(":wq", "Enter")
	x.finished(x.wait(tools.WaitRequest{}), "", 0)
	x.awaitFile("notes", "first !\nsecond\n")
	x.has(x.text(), "earlier")
	x.lacks(x.text(), "second", "~")
}

func TestDriveLess(t *testing.T) {
	testkit.Program(t, "less")
	x := startBash(t)
	x.state(x.run("seq 500 | less"), tools.StateNeedsInput)
	x.press("", "PageDown")
	x.awaitScreen("24\n25\n")
	x.press("/^300", "Enter")
	x.awaitScreen("301\n302")
	x.press("", "q")
	x.finished(x.wait(tools.WaitRequest{}), "", 0)
}

func TestDriveTop(t *testing.T) {
	needsReadProbe(t) // and its keys are those of procps
	testkit.Program(t, "top")
	x := startBash(t)
	x.state(x.run("top"), tools.StateNeedsInput, "load average")
	x.press("", "h")
	x.awaitScreen("Help for Interactive Commands")
	x.press("", "q")
	x.awaitScreen("load average")
	x.press("", "q")
	if o := x.state(x.wait(tools.WaitRequest{}), tools.StateFinished); *o.ExitCode != 0 {
		t.Fatal(o)
	}
	x.expect("echo ok", "ok", 0)
}

func TestDriveTheMenusOfCreateVite(t *testing.T) {
	modules := filepath.Dir(testkit.NodeModule(t, "create-vite"))
	x := startBash(t)
	x.must(os.Symlink(modules, filepath.Join(x.home, "node_modules")))
	writeFile(t, filepath.Join(x.home, "package.json"), "{}")
	x.state(x.run("env -u CI npm --offline create vite -- --interactive --no-immediate"), tools.StateNeedsInput, "Project name")
	x.press("app", "Enter")
	x.awaitScreen("● Vanilla")
	x.press("", "Down")
	x.awaitScreen("● Vue")
	x.press("", "Enter")
	x.awaitScreen("variant")
	outcome := tools.Outcome{State: tools.StateNeedsInput}
	for outcome.State == tools.StateNeedsInput { // the default for every other question
		x.press("", "Enter")
		outcome = x.wait(tools.WaitRequest{TimeoutMS: 5000})
	}
	x.state(outcome, tools.StateFinished, "Done")
	manifest, _ := os.ReadFile(filepath.Join(x.home, "app", "package.json"))
	x.has(string(manifest), `"vue"`)
}

func TestAHighlightedRowIsMarked(t *testing.T) {
	x := startBash(t)
	x.state(x.run(`printf 'apple\n\e[7mbanana\e[m\ncherry\n'`), tools.StateFinished)
	if screen := x.awaitScreen("cherry\n$").Screen; !regexp.MustCompile(`(?m)^apple\nbanana +<== highlighted\ncherry$`).MatchString(screen) {
		t.Fatal(screen)
	}
}

func TestTheSizeBelongsToTheWindowLastTypedIn(t *testing.T) {
	x := startBash(t)
	resize := func() tools.Screen {
		screen, err := x.service.Screen(t.Context(), tools.ScreenRequest{SessionID: x.id, Cols: 100, Rows: 30})
		x.must(err)
		return screen
	}
	resize()
	typeKeys := x.person()
	x.expect("stty size", "30 100", 0)
	x.awaitPrompt()
	typeKeys("\r")
	x.has(resize().Note, "a window owns the size")
	x.expect("stty size", "24 80", 0)
}
