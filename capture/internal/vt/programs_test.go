//go:build unix

package vt

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/porthole-mcp/porthole/internal/testkit"
)

// A recording is a real program on a real PTY, with the emulator as its terminal.
type recording struct {
	*session
	t      *testing.T
	pty    *os.File
	reads  chan []byte
	chunks [][]byte
}

func record(t *testing.T, dir, program string, args ...string) *recording {
	t.Helper()
	cmd := exec.Command(testkit.Program(t, program), args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TERM=xterm-256color", "LC_ALL=C.UTF-8", "PS1=ready> ", "GOTOOLCHAIN=local",
		"npm_config_update_notifier=false",
	}
	if cache, err := exec.Command("go", "env", "GOCACHE").Output(); err == nil {
		cmd.Env = append(cmd.Env, "GOCACHE="+strings.TrimSpace(string(cache)))
	}
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	r := &recording{session: open(80, 24), t: t, pty: master, reads: make(chan []byte, 4096)}
	go func() {
		defer close(r.reads)
		for {
			buffer := make([]byte, 4096)
			n, err := master.Read(buffer)
			if err != nil {
				return
			}
			r.reads <- buffer[:n]
		}
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		master.Close()
		_ = cmd.Wait()
	})
	return r
}

func (r *recording) send(keys string) *recording {
	_, _ = r.pty.WriteString(keys) // a program that has gone shows in the next wait
	return r
}

func (r *recording) until(what string, done func() bool) *recording {
	r.t.Helper()
	deadline := time.After(testkit.Patience)
	for !done() {
		select {
		case chunk, ok := <-r.reads:
			if !ok {
				r.t.Fatalf("the program ended before %q:\n%s", what, r.text())
			}
			r.chunks = append(r.chunks, chunk)
			r.send(string(r.feed(string(chunk)).answers))
			r.answers = nil
		case <-deadline:
			r.t.Fatalf("no %q in:\n%s\non screen: %s", what, r.text(), r.picture())
		}
	}
	return r
}

func (r *recording) see(want string) *recording {
	r.t.Helper()
	return r.until(want, func() bool { return strings.Contains(r.picture(), want) })
}

func (r *recording) read(want string) *recording {
	r.t.Helper()
	return r.until(want, func() bool { return strings.Contains(r.text(), want) })
}

// compare plays the recording on xterm.js: as it came, and as a viewer gets it that joins at several points.
func (r *recording) compare() {
	r.t.Helper()
	s := open(80, 24)
	program := newXtermCase("program", s.Terminal)
	cases := []*xtermCase{program}
	for i, chunk := range r.chunks {
		s.shown = nil
		program.expect(chunk, s.feed(string(chunk)).Terminal)
		for _, viewer := range cases[1:] {
			viewer.expect(s.shown, s.Terminal)
		}
		if i%(1+len(r.chunks)/4) == 0 {
			viewer := newXtermCase(fmt.Sprint("viewer from read ", i), s.Terminal)
			viewer.expect(s.AppendSnapshot(nil), s.Terminal)
			cases = append(cases, viewer)
		}
	}
	program.Scrollback = 1000
	states := compareWithXterm(r.t, cases)[0]
	// xterm.js forgets a screen that is cleared, and we do not.
	if ours, theirs := words(s.text()), words(states[len(states)-1].Text); !strings.HasSuffix(ours, theirs) {
		r.t.Errorf("our transcript is\n%s\nand that of xterm.js\n%s", ours, theirs)
	}
}

// words puts one space between words, and keeps the line ends between them.
func words(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return strings.Join(lines, "\n")
}

func project(t *testing.T) string {
	dir := t.TempDir()
	var notes strings.Builder
	for i := range 200 {
		fmt.Fprintf(&notes, "line %d\tof the notes, 世界 café %s\n", i, strings.Repeat("long ", i%25))
	}
	for name, content := range map[string]string{
		"notes.txt":    notes.String(),
		"edited.txt":   strings.ReplaceAll(notes.String(), "7\tof", "7\tin") + "the end\n",
		"package.json": `{"name":"demo","version":"1.0.0","scripts":{"test":"node --test"}}`,
		"a.test.js":    `const test = require('node:test'); test('passes', () => {}); test('fails', () => { throw new Error('no') })`,
		"go.mod":       "module demo\n",
		"a_test.go":    "package demo\nimport \"testing\"\nfunc TestFails(t *testing.T) { t.Errorf(\"%0200d\", 7) }\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestRealProgramsLookAsOnXtermJS(t *testing.T) {
	t.Run("vim", func(t *testing.T) {
		r := record(t, project(t), "vim", "-u", "DEFAULTS", "-n", "-c", "set number hlsearch", "notes.txt").see("line 3")
		r.send("/line 150\r").see("line 151").send("\x19\x19\x05Otyped 日本語\x1b").see("typed 日本語")
		r.send(":vsplit a_test.go\r").see("package demo").send(":qa!\r")
		r.until("the main screen", func() bool { return !r.onAlt() }).compare()
		equal(t, "text afterwards", strings.TrimSpace(r.text()), "")
	})
	t.Run("less", func(t *testing.T) {
		r := record(t, project(t), "less", "notes.txt").see("line 3")
		r.send(" ").see("line 25").send("/line 120\r").see("line 121").send("kkkkk").see("line 118").send("G").see("(END)").compare()
	})
	t.Run("top", func(t *testing.T) {
		record(t, t.TempDir(), "top").see("PID").send("?").see("Help").compare()
	})
	t.Run("npm", func(t *testing.T) {
		testkit.Program(t, "npm")
		record(t, project(t), "sh", "-c", "npm install --offline --no-audit; npm test; echo finished").read("finished\n").compare()
	})
	t.Run("git", func(t *testing.T) {
		record(t, project(t), "git", "--no-pager", "diff", "--no-index", "--color", "notes.txt", "edited.txt").read("+the end\n").compare()
	})
	t.Run("python", func(t *testing.T) {
		r := record(t, t.TempDir(), "python3", "-q").see(">>>")
		r.send("print('世界' * 90, 6 * 7)\r").read("世界 42\n>>>").send("1 / 0\r").read("by zero\n>>>").compare()
	})
	t.Run("go test", func(t *testing.T) {
		record(t, project(t), "go", "test", "-v", "-vet=off", ".").read("FAIL\tdemo\t").compare()
	})
}

func TestALongTypedCommandIsOneLine(t *testing.T) {
	for shell, args := range map[string][]string{
		"bash": {"--norc", "--noprofile"},
		"zsh":  {"-f"},
		"fish": {"--no-config", "-C", "function fish_prompt; echo -n 'ready> '; end; set fish_autosuggestion_enabled 0"},
	} {
		t.Run(shell, func(t *testing.T) {
			r := record(t, t.TempDir(), shell, args...)
			typed := func(line string) {
				t.Helper()
				line = "ready> " + line
				r.until(line, func() bool {
					before, _, _ := r.CursorLine()
					// After a full row fish itself sends a line feed, and takes it back at the next key.
					return before == line || shell == "fish" && len(line)%80 == 0 && strings.HasSuffix(r.text(), line+"\n")
				})
			}
			for _, length := range []int{72, 73, 74, 153, 200} { // the prompt and 73 fill a row
				command := "echo " + strings.Repeat("abcdefghij", 20)[:length-5]
				typed("")
				for i := range len(command) {
					r.send(command[i : i+1])
					typed(command[:i+1])
				}
				r.send("\x7f\x7f")
				typed(command[:length-2])
				r.send(command[length-2:] + "\r").read("ready> " + command + "\n" + command[5:] + "\nready>")
			}
		})
	}
}
