//go:build linux

package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

var binary = os.Getenv("PORTHOLE_BIN")

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "connect" {
		connectAndExit(os.Args[2])
	}
	if binary == "" {
		dir := must(os.MkdirTemp("", "porthole-build-"))
		defer os.RemoveAll(dir)
		binary = filepath.Join(dir, "porthole")
		if output, err := exec.Command("go", "build", "-o", binary, "../../cmd/porthole").CombinedOutput(); err != nil {
			panic(string(output))
		}
	}
	binary = must(filepath.EvalSymlinks(must(filepath.Abs(binary))))
	m.Run()
}

// scale picks the short run's amount or the stress run's.
func scale(short, stress int) int {
	if os.Getenv("PORTHOLE_STRESS") == "1" {
		return stress
	}
	return short
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is one user's terminals, apart from all others on the machine.
type world struct {
	*testing.T
	program   string
	dir, home string
	env       []string
	user      *syscall.Credential
}

func newWorld(t *testing.T, env ...string) *world {
	dir := must(os.MkdirTemp("", "porthole-faults-"))
	w := &world{T: t, program: binary, dir: dir, home: filepath.Join(dir, "state"), env: env}
	w.check(os.Chmod(dir, 0o755))
	t.Cleanup(func() {
		w.closeAll()
		_ = os.RemoveAll(dir)
	})
	return w
}

func (w *world) closeAll() { _ = w.command(context.Background(), binary, "kill", "--all").Run() }

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) expect(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("no %q in %.1000q", part, text)
		}
	}
}

// figure is a measurement for scripts/stress.sh to print.
func (w *world) figure(format string, values ...any) {
	w.Helper()
	w.Logf("figure: "+format, values...)
}

func (w *world) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.SysProcAttr = w.dir, &syscall.SysProcAttr{Credential: w.user}
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "PORTHOLE_HOME=" + w.home, "PORTHOLE_SHELL=bash", "PORTHOLE_NOTIFY=off", "PORTHOLE_TERMINAL=none",
		"GORACE=" + os.Getenv("GORACE"),
	}, w.env...)
	return cmd
}

// try returns a program's standard output, and an error with its standard error.
func (w *world) try(input, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(w.Context(), 2*testkit.Patience)
	defer cancel()
	cmd, stderr := w.command(ctx, program, args...), new(bytes.Buffer)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s%.500s", err, stderr, output)
	}
	return string(output), err
}

func (w *world) porthole(args ...string) string {
	w.Helper()
	output, err := w.try("", w.program, args...)
	if err != nil {
		w.Fatalf("porthole %.100q: %v", args, err)
	}
	return output
}

// refused checks that the program fails, with a message that has all the parts.
func (w *world) refused(args []string, parts ...string) {
	w.Helper()
	_, err := w.try("", w.program, args...)
	w.expect(fmt.Sprint(err), append(parts, "exit status 1: porthole: ")...)
}

func (w *world) create(name string) (record capture.Record) {
	w.Helper()
	var session tools.Session
	w.check(json.Unmarshal([]byte(w.porthole("new", "--no-window", "--json", name)), &session))
	w.check(json.Unmarshal(must(os.ReadFile(w.file(session.SessionID, "record.json"))), &record))
	w.works(name)
	return record
}

func (w *world) file(id, name string) string { return filepath.Join(w.home, "terminals", id, name) }

func (w *world) stored(record capture.Record, name string) string {
	data, _ := os.ReadFile(w.file(record.ID, name))
	return string(data)
}

func (w *world) info(id string) tools.Info {
	w.Helper()
	var all []tools.Info
	w.check(json.Unmarshal([]byte(w.porthole("ls", "--json")), &all))
	for _, info := range all {
		if info.SessionID == id {
			return info
		}
	}
	return tools.Info{}
}

func (w *world) works(name string) {
	w.Helper()
	if output := w.porthole("run", name, "echo $((6*7))"); output != "42\n" {
		w.Fatalf("%s answered %q", name, output)
	}
}

func (w *world) touch(name string) { w.check(os.WriteFile(filepath.Join(w.dir, name), nil, 0o600)) }

func (w *world) has(name string) bool {
	_, err := os.Stat(filepath.Join(w.dir, name))
	return err == nil
}

func (w *world) copyProgram(from, name string) string {
	path := filepath.Join(w.dir, name)
	_, err := w.try("", "install", "-m", "755", from, path) // in another process, so that none of ours inherits it open
	w.check(err)
	return path
}

// countOn checks that the text's lines of the form "n 17" go on from last without a gap, and returns the new last.
func countOn(last int, text string) (int, error) {
	for line := range strings.Lines(text) {
		if number, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "n "); ok {
			if last++; number != strconv.Itoa(last) {
				return last, fmt.Errorf("line %q came in place of number %d", line, last)
			}
		}
	}
	return last, nil
}

func (w *world) expectCount(name string, want int) {
	w.Helper()
	if last, err := countOn(0, w.porthole("logs", name)); err != nil || last != want {
		w.Errorf("%s has the lines up to %d, want %d: %v", name, last, want, err)
	}
}

// procStatus returns the first word of a field in a process's status, or "" if the process is gone.
func procStatus(pid int, field string) (word string) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(data), "\n"+field+":")
	_, _ = fmt.Sscan(rest, &word)
	return word
}

func alive(pid int) bool {
	state := procStatus(pid, "State")
	return state != "" && (state != "Z" || procStatus(pid, "Threads") != "1")
}

func (w *world) awaitEnd(pid int) {
	w.Helper()
	testkit.Eventually(w, fmt.Sprint("the end of process ", pid), func() bool { return !alive(pid) })
}

func peakMiB(pid int) int { return must(strconv.Atoi(procStatus(pid, "VmHWM"))) >> 10 }
