//go:build unix

package relaytest

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/capture/internal/vt"
	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/window"
)

// An outer is a person's own terminal, in which they have run attach.
type outer struct {
	*testing.T
	relay       *exec.Cmd
	master, tty *os.File
	cooked      *term.State

	mu      sync.Mutex
	screen  *vt.Terminal
	history []byte
}

func (s *stage) attach(terminal *capture.Terminal, cols, rows uint16) *outer {
	master, tty, err := pty.Open()
	check(s.T, err)
	check(s.T, pty.Setsize(master, &pty.Winsize{Cols: cols, Rows: rows}))
	o := &outer{T: s.T, master: master, tty: tty, cooked: must(term.GetState(int(tty.Fd()))), screen: vt.New(int(cols), int(rows))}
	o.screen.Feed([]byte("the person's own work\r\n"))
	attach := s.attachCommand(terminal)
	o.relay = exec.Command(attach[0], attach[1:]...)
	o.relay.Stdin, o.relay.Stdout, o.relay.Stderr = tty, tty, tty
	before := must(terminal.Status(s.Context())).Windows
	check(s.T, o.relay.Start())
	s.Cleanup(func() {
		_ = o.relay.Process.Kill()
		_ = o.relay.Wait()
		tty.Close()
		master.Close()
	})
	go func() { _, _ = master.WriteTo(o) }()
	awaitStatus(s.T, terminal, "the relay", func(status capture.Status) bool { return status.Windows > before })
	return o
}

func (o *outer) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for rest := p; len(rest) > 0; {
		n, _ := o.screen.Feed(rest)
		o.history, rest = append(o.history, o.screen.TakeHistory()...), rest[n:]
	}
	return len(p), nil
}

// text is the scrollback and the active screen.
func (o *outer) text() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.screen.Modes().AltScreen {
		return string(o.history) + string(o.screen.AppendText(nil))
	}
	var rows []string
	for _, row := range o.screen.Rows() {
		rows = append(rows, row.Text)
	}
	return strings.Join(rows, "\n")
}

func (o *outer) modes() vt.Modes {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.screen.Modes()
}

func (o *outer) await(text string) {
	o.Helper()
	testkit.Eventually(o, "the outer terminal to show "+text, func() bool { return strings.Contains(o.text(), text) })
}

func (o *outer) press(keys string) { must(o.master.WriteString(keys)) }

func send(t *testing.T, terminal *capture.Terminal, line string) {
	must(terminal.Input(t.Context(), []byte(line+"\r"), "test"))
}

func awaitScreen(t *testing.T, terminal *capture.Terminal, text string) {
	t.Helper()
	testkit.Eventually(t, "the terminal to show "+text, func() bool {
		screen, _, err := terminal.Screen(t.Context())
		return err == nil && strings.Contains(strings.Join(screen.Rows, "\n"), text)
	})
}

func TestEveryWayOutRestoresTheOuterTerminal(t *testing.T) {
	signal := func(number syscall.Signal) func(*outer, *capture.Terminal) {
		return func(o *outer, _ *capture.Terminal) { check(o.T, o.relay.Process.Signal(number)) }
	}
	for name, c := range map[string]struct {
		leave func(*outer, *capture.Terminal)
		says  string
		code  int
	}{
		"detach":  {func(o *outer, _ *capture.Terminal) { o.press("\x1d") }, "[detached from job]", 0},
		"SIGTERM": {signal(syscall.SIGTERM), "[detached from job]", 0},
		"SIGHUP":  {signal(syscall.SIGHUP), "[detached from job]", 0},
		"SIGINT":  {signal(syscall.SIGINT), "[detached from job]", 0},
		"exit":    {func(o *outer, _ *capture.Terminal) { o.press("\r") }, "[job has ended: it exited with code 7]", 0},
		"lost": {func(o *outer, terminal *capture.Terminal) {
			check(o.T, syscall.Kill(must(terminal.Record()).HolderPID, syscall.SIGKILL))
		}, "terminal 'job' was lost", 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			const program = `printf '\033[?1049h\033[?1h\033[?25l\033[?1002h\033[?2004hfull screen'; read x; exit 7`
			s.KillOnWindowClose = true
			terminal := s.terminal("job", "-c", program)
			o := s.attach(terminal, 80, 24)
			all := vt.Modes{AltScreen: true, AppCursorKeys: true, BracketedPaste: true, CursorHidden: true, Mouse: true}
			testkit.Eventually(t, "the program's modes", func() bool { return o.modes() == all })
			c.leave(o, terminal)
			o.await(c.says)
			if _ = o.relay.Wait(); o.relay.ProcessState.ExitCode() != c.code {
				t.Errorf("the relay ended with %v", o.relay.ProcessState)
			}
			if modes := o.modes(); modes != (vt.Modes{}) || !reflect.DeepEqual(must(term.GetState(int(o.tty.Fd()))), o.cooked) {
				t.Errorf("not restored: %+v", modes)
			}
			o.await("the person's own work\n[attaching to job: ctrl+] detaches]")
			if state := must(terminal.Record()).State; strings.Contains(c.says, "detached") && state != capture.Running {
				t.Errorf("the terminal is %s", state)
			}
		})
	}
}

func TestALateViewerGetsScrollbackAndVim(t *testing.T) {
	s := newStage(t)
	terminal := s.terminal("")
	send(t, terminal, "seq 100; "+testkit.Program(t, "vim")+" -u NONE -i NONE -n -c 'normal iedited 配置' -c 'normal 0~'")
	awaitScreen(t, terminal, "Edited 配置")
	o := s.attach(terminal, 80, 24)
	o.await("Edited 配置\n~\n~")
	o.press(":q!\r")
	o.await("\n99\n100\n")
	o.await("1\n2\n3\n") // the prompt can come between the typed line and the first number
}

func TestKeysMouseAndPasteArriveUnchanged(t *testing.T) {
	s := newStage(t)
	terminal := s.terminal("")
	got := filepath.Join(t.TempDir(), "got")
	send(t, terminal, "stty raw -echo; echo ready-$((1+1)); cat >"+got)
	o := s.attach(terminal, 80, 24)
	o.await("ready-2")
	keys := "\x03\x1a\x13\r\x1b[A\x1b[<0;10;5M配置\x1b[200~a\x1db" + strings.Repeat("pasted\r", 30_000) + "\x1b[201~last"
	o.press(keys + "\x1dnever")
	o.await("[detached")
	testkit.Eventually(t, "all keys", func() bool {
		data, _ := os.ReadFile(got)
		return string(data) == keys
	})
}

func TestLookingNeverResizes(t *testing.T) {
	s := newStage(t)
	terminal := s.terminal("")
	o := s.attach(terminal, 100, 30)
	send(t, terminal, "stty size")
	o.await("24 80")
	o.press("stty size\r")
	o.await("30 100")
	check(t, pty.Setsize(o.master, &pty.Winsize{Cols: 90, Rows: 20}))
	check(t, o.relay.Process.Signal(syscall.SIGWINCH)) // the PTY is not its controlling terminal
	awaitStatus(t, terminal, "the new size", func(status capture.Status) bool { return status.Size == capture.Size{Cols: 90, Rows: 20} })
}

func TestAStoppedViewerHoldsNobodyUp(t *testing.T) {
	s := newStage(t)
	terminal := s.terminal("")
	stopped, other := s.attach(terminal, 80, 24), s.attach(terminal, 80, 24)
	check(t, stopped.relay.Process.Signal(syscall.SIGSTOP))
	other.press("seq 500000; echo done-$((1+1))\r")
	other.await("500000\ndone-2")
	awaitScreen(t, terminal, "done-2")
	check(t, stopped.relay.Process.Signal(syscall.SIGCONT))
	stopped.await("500000\ndone-2")
}

func TestAttachRefuses(t *testing.T) {
	s := newStage(t)
	terminal := s.terminal("self")
	attach := s.attachCommand(terminal)
	send(t, terminal, strings.Join(attach, " "))
	awaitScreen(t, terminal, "it cannot show itself")
	if output, err := exec.Command(attach[0], attach[1:]...).CombinedOutput(); err == nil || !strings.Contains(string(output), "porthole logs -f") {
		t.Errorf("without a terminal: %v, %s", err, output)
	}
	check(t, terminal.Close(t.Context(), ""))
	if err := window.Attach(t.Context(), terminal); err == nil || !strings.Contains(err.Error(), "it was closed") {
		t.Errorf("after the end: %v", err)
	}
}
