//go:build unix

package capture

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/vt"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
	"github.com/porthole-mcp/porthole/internal/testkit"
)

// window is a viewer with an emulator of its own, which answers any query as a real one would.
type window struct {
	*Viewer
	t          *testing.T
	term       *vt.Terminal
	scrollback []byte
	received   int
}

func attach(terminal testTerminal) *window {
	t := terminal.t
	viewer := must(terminal.Attach(t.Context(), wire.Viewer{Window: true, Size: wire.Size{Cols: 80, Rows: 24}}))
	t.Cleanup(func() { viewer.Close() })
	return &window{Viewer: viewer, t: t, term: vt.New(80, 24)}
}

func (w *window) drawUntil(text string) {
	w.t.Helper()
	defer time.AfterFunc(testkit.Patience, func() { w.Close() }).Stop()
	for !bytes.Contains(w.term.AppendText(nil), []byte(text)) {
		update, err := w.Next()
		if err != nil {
			w.t.Fatalf("no %q in %q: %v", text, w.term.AppendText(nil), err)
		}
		w.received += len(update.Display)
		for rest := update.Display; len(rest) > 0; {
			n, _ := w.term.Feed(rest)
			rest, w.scrollback = rest[n:], append(w.scrollback, w.term.TakeHistory()...)
		}
		if replies := w.term.TakeReplies(); len(replies) > 0 {
			w.t.Errorf("the window was asked something, and answers %q", replies)
		}
	}
}

func TestAQueryIsAnsweredOnceWhoeverWatches(t *testing.T) {
	for viewers := range 3 {
		t.Run(fmt.Sprint(viewers, " viewers"), func(t *testing.T) {
			terminal := create(t, newRegistry(t), Options{})
			var windows []*window
			for range viewers {
				windows = append(windows, attach(terminal))
			}
			// Answers come in order, so a doubled one would be read before that of the status query.
			terminal.send(`stty raw -echo; printf '\e[20;5H\e[6n\e[c\e]11;?\a\e[5n'; IFS= read -rd n a; stty sane; printf '\n%s %q end\n' got "$a"` + "\r")
			got := terminal.awaitLine("got ")
			if strings.Count(got, `\E`)-strings.Count(got, `\E\\`) != 4 || !strings.HasPrefix(got, `$'\E[20;5R\E[?`) || !strings.Contains(got, "]11;rgb:") {
				t.Errorf("the program read %s", got)
			}
			for _, w := range windows {
				w.drawUntil("' end")
			}
		})
	}
}

func TestAStoppedViewerHoldsNobodyUpAndCatchesUp(t *testing.T) {
	const last = 600_000
	terminal := create(t, newRegistry(t), Options{})
	stopped := attach(terminal)
	terminal.send(fmt.Sprintf("seq %d; echo the end; cat\r", last))
	terminal.awaitLine("the end")

	stopped.drawUntil("\nthe end")
	screen, status, err := terminal.Screen(t.Context())
	check(t, err)
	var rows []string
	for _, row := range stopped.term.Rows() {
		rows = append(rows, row.Text)
	}
	if !slices.Equal(rows, screen.Rows) {
		t.Errorf("the window shows %q, the terminal %q", rows, screen.Rows)
	}
	if int64(stopped.received) > status.Output/2 {
		t.Errorf("%d of %d bytes were kept for the window", stopped.received, status.Output)
	}
	var want strings.Builder
	for n := last - 900; n <= last; n++ {
		fmt.Fprintln(&want, n)
	}
	if !bytes.Contains(stopped.term.AppendText(stopped.scrollback), []byte(want.String()+"the end")) {
		t.Error("the window's scrollback lacks the newest lines")
	}
	before, rest, _ := strings.Cut(string(stopped.scrollback), "\n[")
	var lastShown, skipped, next int
	_, err = fmt.Sscanf(before[strings.LastIndexByte(before, '\n')+1:]+" "+rest, "%d %d lines came too fast to show here; the log has them]\n%d", &lastShown, &skipped, &next)
	if err != nil || lastShown+skipped+1 != next {
		t.Errorf("the gap between %d and %d is marked as %d lines: %v", lastShown, next, skipped, err)
	}
	must(stopped.Write([]byte("typed\r")))
	stopped.drawUntil("typed\ntyped")
}

func TestAStoppedViewerDoesNotDelayTheEnd(t *testing.T) {
	terminal := create(t, newRegistry(t), Options{})
	attach(terminal)
	terminal.send("seq 300000; exit\r")
	status := terminal.awaitState(wire.Exited)
	testkit.Eventually(t, "the holder to end", func() bool { return !alive(t, status.HolderPID) })
}
