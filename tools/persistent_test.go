//go:build unix

package tools_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

type reading = tools.ReadTerminalRequest

func (x *term) readTerminal(request reading) tools.TerminalRead {
	x.Helper()
	request.TerminalID = x.id
	read, err := x.service.ReadTerminal(x.Context(), request)
	x.must(err)
	return read
}

// writeTerminal types a line at the prompt, and returns the number of the line after it.
func (x *term) writeTerminal(input string) *int64 {
	x.Helper()
	x.awaitPrompt()
	next := x.readTerminal(reading{}).TotalLines + 1
	_, err := x.service.WriteTerminal(x.Context(), tools.WriteTerminalRequest{TerminalID: x.id, Input: input})
	x.must(err)
	return &next
}

// show prints text as it is, and returns the number of its first line.
func (x *term) show(text string) *int64 {
	x.Helper()
	writeFile(x.T, filepath.Join(x.home, "shown"), text)
	since := x.writeTerminal("cat shown")
	x.state(x.wait(tools.WaitRequest{}), tools.StateFinished)
	x.awaitPrompt()
	return since
}

// followNumbers pages through the output of seq as it is printed, and returns the lines reported as lost.
func (x *term) followNumbers(count int64, request reading) (dropped int64) {
	first := *request.Since
	testkit.Eventually(x, "the last number", func() bool {
		for {
			read := x.readTerminal(request)
			x.lacks(read.Output, "characters omitted")
			want := *request.Since - first + 1 + read.LinesDropped
			finished := max(read.Cursor-*request.Since-read.LinesDropped, 0)
			for _, line := range strings.Split(read.Output, "\n")[:finished] {
				if line != strconv.FormatInt(want, 10) {
					x.Fatalf("got %q where %d was due", line, want)
				}
				want++
			}
			dropped, request.Since = dropped+read.LinesDropped, new(max(read.Cursor, *request.Since))
			if !read.HasMore {
				return want > count
			}
		}
	})
	return dropped
}

func TestFollowingTheCursorGivesAMillionLinesOnceEach(t *testing.T) {
	x := startBash(t)
	// The size guard, not headLines, ends each page.
	request := reading{Since: x.writeTerminal("seq 1000000"), Mode: "head", HeadLines: 20_000, MaxChars: 50_000}
	if dropped := x.followNumbers(1_000_000, request); dropped != 0 {
		t.Errorf("%d lines were dropped", dropped)
	}
}

func TestLinesNoLongerKeptAreCounted(t *testing.T) {
	for _, megabytes := range []string{"0", "1"} {
		t.Run("PORTHOLE_HISTORY_MB="+megabytes, func(t *testing.T) {
			t.Setenv("PORTHOLE_HISTORY_MB", megabytes)
			x := startBash(t)
			request := reading{Since: x.writeTerminal("seq 500000"), Mode: "head", HeadLines: 5000}
			x.awaitText("499999\n500000")
			x.has(x.readTerminal(request).Note, "lines are no longer kept")
			if dropped := x.followNumbers(500_000, request); dropped == 0 {
				t.Error("nothing was reported as dropped")
			}
		})
	}
}

func TestAnUnfinishedLineComesAgain(t *testing.T) {
	x := startBash(t)
	since := x.writeTerminal("printf 'one\\ntw'; read -s; echo o")
	x.awaitText("one\ntw")
	first := x.readTerminal(reading{Since: since, Mode: "head"})
	x.send("go")
	x.awaitText("two\n$")
	second := x.readTerminal(reading{Since: &first.Cursor, Mode: "head"})
	if first.Output != "one\ntw" || second.Output != "two\n$" {
		t.Errorf("got %q, then %q", first.Output, second.Output)
	}
}

func TestALineOverTheLimitIsCutAndPassed(t *testing.T) {
	x := startBash(t)
	request := reading{Since: x.show("a\n" + strings.Repeat("x", 5000) + "\nb\n"), Mode: "head", MaxChars: 1000}
	for _, parts := range [][]string{{"a\n\n... [3 later"}, {"characters left out: terminal_get_output since=", "x\nb\n$"}} {
		read := x.readTerminal(request)
		if x.has(read.Output, parts...); len(read.Output) > 1000 {
			t.Fatalf("from line %d: %+v", *request.Since, read)
		}
		request.Since = &read.Cursor
	}
}

func TestNoReadPassesTheLimitOfAReply(t *testing.T) {
	x := startBash(t)
	for name, unit := range map[string]string{"quotes": `"\`, "emoji": "😀", "CJK": "配", "escapes": "\x1b[m.", "lines": "a\n"} {
		since := x.show(strings.Repeat(unit, 60_000) + "\n")
		for _, arguments := range []map[string]any{
			{"since": *since}, {"since": *since, "mode": "head"}, {"since": *since, "mode": "head-tail"},
			{"raw": true}, {"raw": true, "cleanAnsi": false}, {"raw": true, "cleanAnsi": false, "mode": "head"},
		} {
			arguments["terminalId"], arguments["maxChars"], arguments["maxLines"], arguments["headLines"] = x.id, 1e9, 1e9, 1e9
			result, err := x.service.Call(t.Context(), "read_terminal", arguments)
			x.must(err)
			var structured bytes.Buffer
			x.must(json.NewEncoder(&structured).Encode(result.Structured))
			for _, form := range []string{result.Text, structured.String()} {
				if size := len(utf16.Encode([]rune(form))); result.IsError || size > 50_000 || !utf8.ValidString(form) {
					t.Errorf("%s with %v: %d characters: %.200s", name, arguments, size, form)
				}
			}
		}
	}
}

func TestSpinnerFramesCollapseUnlessTurnedOff(t *testing.T) {
	frames := strings.Repeat("⠋ Installing\n⠙ Installing\n", 100)
	for _, c := range []struct {
		variable string
		strip    *bool
		compacts bool
	}{{"", nil, true}, {"", new(false), false}, {"false", nil, false}, {"false", new(true), true}} {
		t.Setenv("COMPACT_ANIMATIONS", c.variable)
		x := startBash(t)
		since, want := x.show("before\n"+frames+"after\n"), "before\n"+frames+"after\n$"
		if c.compacts {
			want = "before\n⠙ Installing\nafter\n$"
			x.has(x.readTerminal(reading{Mode: "tail", TailLines: 4, StripSpinner: c.strip}).Output, want)
			if page := x.readTerminal(reading{Since: since, Mode: "head", HeadLines: 2, StripSpinner: c.strip}); page.Cursor != *since+201 {
				t.Errorf("a page from line %d that ends in the frames: %+v", *since, page)
			}
		}
		if read := x.readTerminal(reading{Since: since, StripSpinner: c.strip}); read.Output != want || read.SpinnerCompacted != c.compacts {
			t.Errorf("%+v: got %+v", c, read)
		}
	}
}

func TestAReadWaitsOutASpinnerForTheThrottle(t *testing.T) {
	t.Setenv("ANIMATION_THROTTLE_MS", "10000")
	x := startBash(t)
	since := x.writeTerminal(`printf '\342\240\213 wait'; read -s; sleep 1; printf '\rresult\n'`)
	x.awaitText("⠋ wait")
	x.has(x.readTerminal(reading{Since: since, StripSpinner: new(false)}).Output, "⠋ wait")
	x.send("go")
	x.has(x.readTerminal(reading{Since: since}).Output, "result")
}

func TestRawReadsFollowTheBytes(t *testing.T) {
	x := startBash(t)
	x.awaitPrompt()
	start := x.readTerminal(reading{Raw: true}).Cursor
	x.show("\x1b[?1049h\x1b[1;1Hmenu\x1b[2;1Hitem\x1b[?1049l\n\x1b]0;title\a10%\r100%  \nab\bc\n" + strings.Repeat("same\n", 5) + "\xc5配置\n")
	const cleaned = "menu\nitem\n100%\nac\nsame\nsame\n... [3 repeated lines folded] ...\n\ufffd配置\n$"
	x.has(x.readTerminal(reading{Raw: true, Since: &start}).Output, cleaned)
	x.has(x.readTerminal(reading{Raw: true, Since: &start, CleanANSI: new(false)}).Output, "\x1b[2;1Hitem", "10%\r100%  \r\n")

	var paged []string
	for more := true; more; {
		read := x.readTerminal(reading{Raw: true, Since: &start, Mode: "head", HeadLines: 3})
		page, _, _ := strings.Cut(read.Output, "\n\n... [")
		paged, start, more = append(paged, page), read.Cursor, read.HasMore
	}
	x.has(strings.Join(paged, "\n"), "menu\nitem\n100%\nac\nsame\nsame\n", "配置\n$")
	if read := x.readTerminal(reading{Raw: true, Since: &start}); read.Output != "" || read.Cursor != start {
		t.Errorf("with nothing new: %+v", read)
	}
}

func TestAFullScreenProgramIsReadAsItsScreen(t *testing.T) {
	x := startBash(t)
	x.writeTerminal(`printf '\033[?1049h%s' on-'screen'; read -s`)
	testkit.Eventually(t, "the screen", func() bool { return strings.HasSuffix(x.readTerminal(reading{Mode: "tail"}).Output, "on-screen") })
}

func TestStatusNeverShowsInputToAProgram(t *testing.T) {
	x := startBash(t)
	x.writeTerminal("read -rsp 'Pass''word: ' p; echo 'took $ '; read -s")
	x.awaitText("Password:")
	_, err := x.service.WriteTerminal(t.Context(), tools.WriteTerminalRequest{TerminalID: x.id, Input: "hunter2"})
	x.must(err)
	x.awaitText("Password: took $")
	for _, raw := range []bool{false, true} {
		result, err := x.service.Call(t.Context(), "read_terminal", map[string]any{"terminalId": x.id, "raw": raw})
		x.must(err)
		x.lacks(fmt.Sprint(result), "hunter2")
		x.has(result.Text, "- Running: true\n- Prompt Visible: false", "- Pending Command: read -rsp")
	}
}

func TestStatusOfAShellWithoutMarks(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a process is reading")
	}
	x := startShell(t, "node", "")
	status := func() tools.ReadStatus { return x.readTerminal(reading{}).Status }
	testkit.Eventually(t, "the prompt", func() bool { now := status(); return now.HasPrompt && !now.IsRunning })
	x.send("console.log(6*7); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)")
	x.awaitText("\n42")
	testkit.Eventually(t, "work", func() bool { now := status(); return now.IsRunning && !now.HasPrompt })
}

func TestWaitingForOutputOutlastsASlowStart(t *testing.T) {
	x := startShell(t, "bash", "sleep 2")
	_, err := x.service.WriteTerminal(t.Context(), tools.WriteTerminalRequest{TerminalID: x.id, Input: "echo $((6*7))"})
	x.must(err)
	stable, err := x.service.WaitForOutput(t.Context(), tools.WaitForOutputRequest{TerminalID: x.id, StableTime: 1000, Timeout: 60_000})
	if x.must(err); !stable {
		t.Error("the time limit came")
	}
	x.has(x.readTerminal(reading{}).Output, "\n42\n")
}

func TestAWatchedTerminalOutlivesItsSessionTimeout(t *testing.T) {
	t.Setenv("SESSION_TIMEOUT", "2000")
	watched := startBash(t)
	watched.person()
	watched.awaitPrompt()
	for range 2 { // the second goes a whole timeout after the watched one would have
		idle := startBash(t)
		testkit.Eventually(t, "an idle terminal to go", func() bool {
			_, err := idle.service.TerminalInfo(t.Context(), idle.id)
			return errors.Is(err, tools.ErrNotFound)
		})
	}
	watched.expect("echo alive", "alive", 0)
}

func TestUnknownAndClosedTerminalsAreNotFound(t *testing.T) {
	x := startBash(t)
	x.must(x.service.ResizeTerminal(t.Context(), x.id, 100, 30))
	x.expect("stty size", "30 100", 0)
	x.must(x.service.Close(t.Context(), tools.CloseRequest{SessionID: x.id}))
	for _, id := range []string{"nope", x.id} {
		_, infoErr := x.service.TerminalInfo(t.Context(), id)
		_, writeErr := x.service.WriteTerminal(t.Context(), tools.WriteTerminalRequest{TerminalID: id})
		for _, err := range []error{infoErr, writeErr, x.service.ResizeTerminal(t.Context(), id, 80, 24)} {
			if !errors.Is(err, tools.ErrNotFound) {
				t.Errorf("%s: got %v", id, err)
			}
		}
	}
	x.has(x.readTerminal(reading{}).Output, "30 100")
}
