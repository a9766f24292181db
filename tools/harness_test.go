//go:build unix

package tools_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/settings"
	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

var patienceMS = int(testkit.Patience.Milliseconds())

// term is a real shell, with a home of its own, in a private registry.
type term struct {
	*testing.T
	service *tools.Service
	id      string
	home    string
}

// rcFiles says where each shell reads its user's settings.
var rcFiles = map[string]string{
	"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish", "dash": ".shrc", "ksh": ".shrc", "mksh": ".shrc", "ash": ".shrc",
	"tcsh": ".tcshrc", "nu": ".config/nushell/config.nu", "xonsh": ".xonshrc",
	"pwsh": ".config/powershell/Microsoft.PowerShell_profile.ps1",
}

func scratchDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func startShell(t *testing.T, shell, rc string) *term {
	t.Helper()
	x := &term{T: t, home: scratchDir(t)}
	if file := rcFiles[filepath.Base(shell)]; file != "" {
		writeFile(t, filepath.Join(x.home, file), rc+"\n")
	}
	writeFile(t, filepath.Join(x.home, ".bash_profile"), ". ~/.bashrc\n") // macOS starts login shells
	var err error
	if x.service, err = tools.New(tools.Options{Home: t.TempDir(), Project: "test"}); err != nil {
		t.Fatal(err)
	}
	session, err := x.service.CreateOrGet(t.Context(), tools.CreateOrGetRequest{
		Name: "test", Shell: testkit.Program(t, shell), WorkingDir: x.home, NoWindow: true,
		Env: map[string]string{
			"HOME": x.home, "ENV": filepath.Join(x.home, ".shrc"), "XDG_CONFIG_HOME": filepath.Join(x.home, ".config"),
			"XDG_DATA_HOME": filepath.Join(x.home, ".data"), "XDG_CACHE_HOME": filepath.Join(x.home, ".cache"), "ZDOTDIR": x.home,
			"POWERSHELL_UPDATECHECK": "Off", "POWERSHELL_TELEMETRY_OPTOUT": "1",
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	x.id = session.SessionID
	// Otherwise fish reads every manual page in the background.
	_ = os.MkdirAll(filepath.Join(x.home, ".cache/fish/generated_completions"), 0o700)
	t.Cleanup(func() {
		if t.Failed() {
			out, _ := x.service.GetOutput(context.Background(), tools.GetOutputRequest{SessionID: x.id, Lines: new(12), MaxChars: 800})
			t.Logf("the terminal's last lines:\n%s", out.Output)
		}
		x.close()
	})
	return x
}

func (x *term) close() {
	_ = x.service.Close(context.Background(), tools.CloseRequest{SessionID: x.id})
}

func startBash(t *testing.T) *term { return startShell(t, "bash", "PS1='$ '") }

// in is the same terminal for a subtest.
func (x *term) in(t *testing.T) *term {
	other := *x
	other.T = t
	return &other
}

func (x *term) must(err error) {
	x.Helper()
	if err != nil {
		x.Fatal(err)
	}
}

func (x *term) runWith(request tools.RunRequest) tools.Outcome {
	x.Helper()
	if request.SessionID = x.id; request.TimeoutMS == 0 {
		request.TimeoutMS = patienceMS
	}
	outcome, err := x.service.Run(x.Context(), request)
	x.must(err)
	return outcome
}

func (x *term) run(command string) tools.Outcome {
	x.Helper()
	return x.runWith(tools.RunRequest{Command: command})
}

func (x *term) wait(request tools.WaitRequest) tools.Outcome {
	x.Helper()
	if request.SessionID = x.id; request.TimeoutMS == 0 {
		request.TimeoutMS = patienceMS
	}
	outcome, err := x.service.Wait(x.Context(), request)
	x.must(err)
	return outcome
}

// expect runs a command that must finish with exactly this output and exit code.
func (x *term) expect(command, output string, code int) tools.Outcome {
	x.Helper()
	outcome := x.run(command)
	x.finished(outcome, output, code)
	return outcome
}

func (x *term) finished(o tools.Outcome, output string, code int) {
	x.Helper()
	if o.State != tools.StateFinished || o.Output != output || o.ExitCode == nil || *o.ExitCode != code {
		x.Fatalf("want %.300q with exit code %d, got %.600q", output, code, o.String())
	}
}

func (x *term) state(o tools.Outcome, state string, parts ...string) tools.Outcome {
	x.Helper()
	if o.State != state {
		x.Fatalf("want the state %s, got %.1000s", state, o)
	}
	x.has(o.Output, parts...)
	return o
}

func (x *term) has(text string, parts ...string) {
	x.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			x.Fatalf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func (x *term) lacks(text string, parts ...string) {
	x.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			x.Fatalf("%q is in:\n%.3000s", part, text)
		}
	}
}

func (x *term) send(text string) tools.Sent {
	x.Helper()
	sent, err := x.service.SendInput(x.Context(), tools.SendInputRequest{SessionID: x.id, Text: text})
	x.must(err)
	return sent
}

func (x *term) press(text string, keys ...string) tools.Screen {
	x.Helper()
	screen, err := x.service.SendKeys(x.Context(), tools.SendKeysRequest{SessionID: x.id, Text: text, Keys: keys})
	x.must(err)
	return screen
}

// interrupt stops the running command with one Ctrl-C, and waits for its end.
func (x *term) interrupt() {
	x.Helper()
	x.send("\x03")
	x.state(x.wait(tools.WaitRequest{}), tools.StateFinished)
}

func (x *term) read(request tools.GetOutputRequest) tools.Output {
	x.Helper()
	request.SessionID = x.id
	out, err := x.service.GetOutput(x.Context(), request)
	x.must(err)
	return out
}

func (x *term) text() string {
	x.Helper()
	return x.read(tools.GetOutputRequest{Lines: new(1000)}).Output
}

func (x *term) awaitText(part string) string {
	x.Helper()
	var text string
	testkit.Eventually(x, part, func() bool { text = x.text(); return strings.Contains(text, part) })
	return text
}

func (x *term) awaitScreen(part string) (screen tools.Screen) {
	x.Helper()
	testkit.Eventually(x, part, func() bool {
		var err error
		screen, err = x.service.Screen(x.Context(), tools.ScreenRequest{SessionID: x.id})
		x.must(err)
		return strings.Contains(screen.Screen, part)
	})
	return screen
}

func (x *term) handle() *capture.Terminal {
	x.Helper()
	registry, err := capture.Open(settings.Settings{Home: x.service.Home()})
	x.must(err)
	terminal, err := registry.Find(x.id, capture.Scope{All: true})
	x.must(err)
	return terminal
}

// person attaches a window, and returns a way to type in it that waits until the keys have arrived.
func (x *term) person() (typeKeys func(string)) {
	x.Helper()
	terminal := x.handle()
	viewer, err := terminal.Attach(x.Context(), capture.ViewerInfo{Window: true, Size: capture.Size{Cols: 80, Rows: 24}})
	x.must(err)
	x.Cleanup(func() { _ = viewer.Detach() })
	return func(keys string) {
		before, err := terminal.Status(x.Context())
		x.must(err)
		_, err = viewer.Write([]byte(keys))
		x.must(err)
		testkit.Eventually(x, "the keys", func() bool {
			now, _ := terminal.Status(x.Context())
			return now.Inputs > before.Inputs || now.State == capture.Exited // the keys may have been "exit"
		})
	}
}

// awaitPrompt waits until the shell has drawn a prompt, as a person does before typing.
func (x *term) awaitPrompt() {
	x.Helper()
	testkit.Eventually(x, "a prompt", func() bool {
		status, err := x.handle().Status(x.Context())
		x.must(err)
		return status.Phase == capture.PhasePrompt && status.BeforeCursor != "" && status.QuietMS > 50
	})
}

// awaitStill waits until the terminal has had time to show what was typed.
func (x *term) awaitStill() { x.awaitQuiet(100) }

func (x *term) awaitQuiet(ms int64) {
	x.Helper()
	testkit.Eventually(x, "quiet", func() bool {
		status, err := x.handle().Status(x.Context())
		x.must(err)
		return status.QuietMS > ms
	})
}

// stored returns all that the registry has on disk.
func (x *term) stored() string {
	x.Helper()
	_, err := x.service.History(x.Context(), x.id) // flushes
	x.must(err)
	var all strings.Builder
	x.must(filepath.WalkDir(x.service.Home(), func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			all.Write(data)
		}
		return nil
	}))
	return all.String()
}

func numbered(lines int) string {
	var text []string
	for i := range lines {
		text = append(text, fmt.Sprintf(`line %d: it's "$HOME" \ é !`, i))
	}
	return strings.Join(text, "\n")
}

// expectExact tries each way in which a command can reach a shell.
func (x *term) expectExact(shell string) {
	x.Helper()
	x.expect("echo 'é !x'; sh -c 'exit 7'", "é !x", 7)
	if o := x.expect("cd /tmp\nprintf 'a\\tb' | wc -c", "3", 0); o.Cwd != "/tmp" {
		x.Fatalf("the directory is %s", o.Cwd)
	}
	x.expect("echo "+strings.Repeat("x", 5000)+" | wc -c", "5001", 0)
	if o := x.state(x.run("echo )"), tools.StateFinished); o.ExitCode == nil || *o.ExitCode == 0 || o.Output == "" {
		x.Fatalf("a syntax error gives %s", o)
	}
	if !strings.Contains(shell, "fish") {
		x.finished(x.runWith(tools.RunRequest{Command: "cat <<'END'\n" + numbered(200) + "\nEND", MaxChars: 20000}), numbered(200), 0)
	}
	x.state(x.runWith(tools.RunRequest{Command: "sh -c 'echo up; exec sleep 100'", WaitFor: "^up"}), tools.StateMatched)
	x.interrupt()
	x.expect("echo ok", "ok", 0)
}
