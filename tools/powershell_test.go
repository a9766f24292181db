//go:build unix

package tools_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

// redirected fails as a program does in Windows PowerShell 5.1 when its standard error is redirected.
const redirected = `function redirected { [CmdletBinding()] param($code) $global:LASTEXITCODE = $code
$PSCmdlet.WriteError([Management.Automation.ErrorRecord]::new([Exception]::new('said'), 'NativeCommandError', 'NotSpecified', $null)) }`

func (x *term) expectCode(command string, code int, parts ...string) {
	x.Helper()
	if o := x.state(x.run(command), tools.StateFinished, parts...); o.ExitCode == nil || *o.ExitCode != code {
		x.Fatalf("%q: want exit code %d, got %s", command, code, o)
	}
}

func TestPowerShellExitCodes(t *testing.T) {
	const constrain = "$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'"
	for name, rc := range map[string]string{
		"PSReadLine":                 "Set-StrictMode -Version Latest",
		"oh-my-posh":                 "oh-my-posh init pwsh | Invoke-Expression",
		"no PSReadLine":              "Remove-Module PSReadLine",
		"constrained":                constrain,
		"constrained, no PSReadLine": "Remove-Module PSReadLine; " + constrain,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name == "oh-my-posh" {
				testkit.Program(t, name)
			}
			x := startShell(t, "pwsh", rc)
			x.expect("$a = 'é — ✓'\nif ($a) {\n\techo $a\n}", "é — ✓", 0)
			x.expect("sh -c 'exit 7'", "", 7)
			x.expect("sh -c 'exit 7'", "", 7)
			x.expectCode("Get-Item nothing", 1, "nothing")
			x.expect("echo $a $LASTEXITCODE", "é — ✓\n7", 0)
			x.expectCode("echo )", 1)
			x.expectCode("sh -c 'exit 3'; throw 'thrown'", 1, "thrown")
			x.expect("echo one\nsh -c 'exit 4'", "one", 4)

			x.state(x.runWith(tools.RunRequest{Command: "echo asleep; Start-Sleep 300", WaitFor: "asleep"}), tools.StateMatched)
			x.send("\x03")
			if o := x.state(x.wait(tools.WaitRequest{}), tools.StateFinished); o.ExitCode == nil || *o.ExitCode != 1 {
				t.Fatalf("Ctrl-C gave %s", o)
			}
			x.send("sh -c 'exit 5'")
			x.finished(x.wait(tools.WaitRequest{}), "", 5)
			if mode := x.run("$ExecutionContext.SessionState.LanguageMode").Output; strings.Contains(rc, constrain) != (mode == "ConstrainedLanguage") {
				t.Errorf("the language is %s", mode)
			}
		})
	}
}

func TestPowerShellAsOnWindows(t *testing.T) {
	t.Parallel()
	x := startShell(t, "pwsh", redirected)
	for _, code := range []string{"0", "2", "2", "0"} {
		x.expectCode("redirected "+code, int(code[0]-'0'), "said")
	}

	blocked := func(name string) string {
		return "throw [Management.Automation.PSSecurityException]::new('File " + filepath.Join(x.home, name) + " cannot be loaded')"
	}
	writeFile(t, filepath.Join(x.home, "npm.cmd"), "")
	x.expectCode(blocked("npm.ps1"), 1, "Run npm.cmd in its place", "Set-ExecutionPolicy -Scope CurrentUser")
	x.lacks(x.state(x.run(blocked("Activate.ps1")), tools.StateFinished, "Set-ExecutionPolicy").Output, ".cmd")

	x.expect("Set-PSReadLineOption -EditMode Vi", "", 0)
	x.expect("echo bound", "bound", 0)
}

func TestPowerShellKeepsRunsOutOfItsHistoryFile(t *testing.T) {
	t.Parallel()
	x := startShell(t, "pwsh", "")
	file := x.run("(Get-PSReadLineOption).HistorySavePath").Output
	x.expect("echo agent-$(6 * 7)", "agent-42", 0)
	x.has(x.text(), "> echo agent-$(6 * 7)\nagent-42")
	x.awaitPrompt()
	person := x.person()
	person("echo person-$(6 * 7)\r")
	x.awaitText("person-42")
	saved, err := os.ReadFile(file)
	x.must(err)
	x.has(string(saved), "person-")
	x.lacks(string(saved), "agent-")
	x.awaitPrompt()
	person("\x1b[A\x1b[A\r")
	testkit.Eventually(t, "the recalled run", func() bool { return strings.Count(x.text(), "agent-42") == 2 })
}

func TestPowerShellSparesOnlyRunsGitsPager(t *testing.T) {
	t.Parallel()
	x := startShell(t, "pwsh", "")
	person := x.person()
	for _, own := range []string{"", "less -R"} {
		if own != "" {
			x.expect("$env:GIT_PAGER = '"+own+"'", "", 0)
		}
		x.expect("printenv GIT_PAGER", "cat", 0)
		x.expect("sh -c 'exit 3'", "", 3)
		x.awaitPrompt()
		person("sh -c 'echo own=${GIT_PAGER-unset}.'\r")
		x.awaitText("own=" + cmp.Or(own, "unset") + ".")
		x.awaitPrompt()
	}
}
