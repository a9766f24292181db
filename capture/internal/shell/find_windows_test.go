package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/porthole-mcp/porthole/platform"
)

func install(t *testing.T, path string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBashIsGitBashAndNotTheLauncherOfWSL(t *testing.T) {
	t.Setenv("PATH", "")
	top := t.TempDir()
	aliases := top + `\Microsoft\WindowsApps`
	install(t, aliases+`\bash.exe`)
	wsl := install(t, aliases+`\wsl.exe`)
	env := platform.Env{"LOCALAPPDATA=" + top, "Path=" + aliases + ";" + top + `\my git\cmd`}
	if got, err := Find("bash", top, env); got != wsl {
		t.Errorf("without Git: %s, %v", got, err)
	}
	install(t, top+`\my git\cmd\git.exe`)
	want := install(t, top+`\my git\bin\bash.exe`)
	for _, name := range []string{"bash", "BASH.exe", "git-bash"} {
		if got, err := Find(name, top, env); got != want {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
	if system, _ := windows.GetSystemDirectory(); !launchesWSL(strings.ToUpper(system)+`\bash.exe`, env) {
		t.Error("the launcher in System32 is not recognised")
	}
}

func TestTheNewestPowerShellIsTheDefault(t *testing.T) {
	t.Setenv("PATH", "")
	top := t.TempDir()
	env := platform.Env{"Path=" + top, "ProgramFiles=" + top}
	for _, path := range []string{top + `\powershell.exe`, top + `\PowerShell\7\pwsh.exe`} {
		install(t, path)
		if got, err := Find("", top, env); got != path {
			t.Errorf("got %s, %v; want %s", got, err, path)
		}
	}
}

func TestWhatAClientStrippedComesBack(t *testing.T) {
	env := restoreEnv(platform.Env{`PATH=C:\mine`, "temp=kept"})
	for _, name := range []string{"PATHEXT", "ComSpec", "SystemRoot", "USERPROFILE"} {
		if env.Get(name) == "" {
			t.Errorf("%s is missing", name)
		}
	}
	if _, found := platform.LookPath("where", "", env); !found || !strings.HasPrefix(env.Get("PATH"), `C:\mine;`) || env.Get("TEMP") != "kept" {
		t.Errorf("got %q", env)
	}
}

func TestGitBashReportsAWindowsDirectory(t *testing.T) {
	for dir, want := range map[string]string{"/c": `C:\`, "/d/a b/c": `D:\a b\c`, "/tmp": "/tmp", "/": "/", `C:\x`: `C:\x`} {
		if got := NativeDir(dir); got != want {
			t.Errorf("%s gave %s", dir, got)
		}
	}
}
