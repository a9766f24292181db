//go:build unix

package tools_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/caller"
	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

// noticesUntil returns all the notices up to the one that has the text.
func (x *term) noticesUntil(text string) (all []string) {
	x.Helper()
	testkit.Eventually(x, text, func() bool {
		all = append(all, x.service.Notices(x.Context())...)
		return strings.Contains(strings.Join(all, "\n"), text)
	})
	return all
}

func (x *term) onlyNotice(want string) {
	x.Helper()
	if got := x.noticesUntil(want[:20]); !slices.Equal(got, []string{want}) {
		x.Fatalf("got %q, want %q", got, want)
	}
}

func followedBash(t *testing.T) *term {
	x := startBash(t)
	x.awaitPrompt()
	if got := x.service.Notices(t.Context()); got != nil {
		t.Fatalf("a new terminal gave %q", got)
	}
	return x
}

func TestAClientHearsOnceOfWhatItLeftRunning(t *testing.T) {
	t.Parallel()
	x := followedBash(t)
	for range 40 {
		x.expect("false", "", 1) // it has had these
	}
	writeFile(t, filepath.Join(x.home, "api"), "echo up; until [ -e a ]; do sleep 0.02; done; echo 'TypeError: x'; echo v22; echo; exit 3")
	x.runWith(tools.RunRequest{Command: "sh api", WaitFor: "^up"})
	writeFile(t, filepath.Join(x.home, "a"), "")

	dropped := &caller.Call{}
	testkit.Eventually(t, "a notice", func() bool { return x.service.Notices(caller.With(t.Context(), dropped)) != nil })
	dropped.Drop()
	result, err := x.service.Call(t.Context(), "terminal_search", map[string]any{"session_id": x.id, "pattern": "none", "timeout": 1})
	x.must(err)
	const want = "In 'test', `sh api` ended with exit code 3. Last line: v22 (after: TypeError: x)"
	structured, _ := json.Marshal(result.Structured)
	x.has(string(structured), fmt.Sprintf(`"notices":[%q]`, want), `"note":"The argument \"timeout\" was ignored."`)
	x.has(result.Text, "\n[notice] "+want, "was ignored")

	x.runWith(tools.RunRequest{Command: "echo go; until [ -e b ]; do sleep 0.02; done; read -p 'Sure? '", WaitFor: "^go"})
	writeFile(t, filepath.Join(x.home, "b"), "")
	x.has(strings.Join(x.noticesUntil("waits for"), "|"), "waits for an answer: Sure?")
	sent, err := x.service.SendInput(t.Context(), tools.SendInputRequest{SessionID: x.id, Text: "y", WaitMS: patienceMS})
	x.must(err)
	x.finished(*sent.Outcome, "Sure? y", 0)

	x.send("exit 9")
	x.onlyNotice("The terminal 'test' has ended: it exited with code 9.")
}

func TestAClientHearsWhatAPersonRanAndNotWhatTheyTyped(t *testing.T) {
	t.Parallel()
	x := followedBash(t)
	person := x.person()
	x.runWith(tools.RunRequest{Command: "echo up; sleep 1000", WaitFor: "^up"})
	x.awaitStill()
	person("\x03")
	x.onlyNotice("In 'test', `echo up; sleep 1000` was interrupted by a person and ended with exit code 130.")
	if out := x.wait(tools.WaitRequest{}); out.InterruptedBy != "person" {
		t.Errorf("got %s", out)
	}

	x.awaitPrompt()
	person("read -p 'Word: ' w; false\r")
	x.onlyNotice("A person has started `read -p 'Word: ' w; false` in 'test'.")
	x.awaitStill()
	person("hunter2\r")
	x.onlyNotice("A person ran `read -p 'Word: ' w; false` in 'test', which ended with exit code 1.")

	for i := range 8 {
		x.awaitPrompt()
		person(fmt.Sprintf("echo $((%d+100))\r", i))
		x.awaitText(fmt.Sprint("\n", i+100))
	}
	x.must(x.service.Pause(t.Context(), x.id))
	if got := x.noticesUntil("has paused 'test'"); len(got) > 7 || !strings.Contains(got[0], "further commands") {
		t.Errorf("got %q", got)
	}
	x.must(x.service.Resume(t.Context(), x.id))
	x.noticesUntil("handed it back")
}

func TestAWaitEndsWhenThePersonHandsBack(t *testing.T) {
	t.Parallel()
	x := followedBash(t)
	person := x.person()
	x.runWith(tools.RunRequest{Command: "echo up; sleep 1000", WaitFor: "^up"})
	x.awaitStill()
	x.must(x.service.Pause(t.Context(), x.id))
	person("\x03")
	for _, line := range []string{"echo one", "sh -c 'echo two; exit 5'"} {
		x.awaitPrompt()
		person(line + "\r")
	}
	x.awaitText("\ntwo")
	x.awaitPrompt()
	if out := x.state(x.wait(tools.WaitRequest{TimeoutMS: 50}), tools.StateBusy); out.HeldBy != capture.ByPerson {
		t.Errorf("got %s", out)
	}
	go func() { _ = x.service.Resume(t.Context(), x.id) }()
	out := x.state(x.wait(tools.WaitRequest{}), tools.StateFinished, "\none\n", "\ntwo")
	x.has(out.String(), "exit code 5,", "`echo up; sleep 1000`, which was interrupted by a person", "they ran `echo one`, which ended with exit code 0; they ran `sh -c")
	x.lacks(out.String(), "held by")
	x.has(x.wait(tools.WaitRequest{}).Detail, "No command is running")
	x.send("exit")
	x.onlyNotice("The terminal 'test' has ended: it exited with code 5.")
}

func TestAForgottenClientStopsWatching(t *testing.T) {
	x := startBash(t)
	watches := func() int {
		stacks := make([]byte, 8<<20)
		return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "notice.(*watch).run(")
	}
	testkit.Eventually(t, "earlier watches to end", func() bool { runtime.GC(); return watches() == 0 })
	client := x.service.Session("brief")
	_, err := client.Call(t.Context(), "terminal_screen", map[string]any{"session_id": x.id})
	x.must(err)
	if runtime.GC(); watches() != 1 {
		t.Fatalf("%d watches", watches())
	}
	runtime.KeepAlive(client)
	testkit.Eventually(t, "the watch to end", func() bool { runtime.GC(); return watches() == 0 })
}
