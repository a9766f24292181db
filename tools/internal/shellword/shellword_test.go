//go:build unix

package shellword

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
)

func TestTextStaysTextInEachShell(t *testing.T) {
	const text = `it's ‘a’ $HOME; !x \ & (b) *`
	for program, s := range map[string]Shell{"bash": "bash", "dash": "sh", "zsh": "zsh", "fish": fish, "pwsh": powerShell, "tcsh": tcsh, "nu": nu, "xonsh": xonsh} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			dir := filepath.Join(home, strings.ReplaceAll(text, `\`, "")) // PowerShell takes that for a separator
			cd, cdErr := s.Cd(dir)
			export, exportErr := s.Export("GIVEN", text)
			run, runErr := s.Join([]string{"sh", "-c", `printf '%s\n' "$0" "$GIVEN" >said`, text})
			if err := errors.Join(os.Mkdir(dir, 0o700), cdErr, exportErr, runErr); err != nil {
				t.Fatal(err)
			}
			command := exec.Command(testkit.Program(t, program), "-c", cd+"\n"+export+"\n"+run)
			command.Env = []string{"HOME=" + home, "PATH=/usr/bin:/bin", "LANG=C.UTF-8"}
			output, _ := command.CombinedOutput()
			if said, _ := os.ReadFile(filepath.Join(dir, "said")); string(said) != text+"\n"+text+"\n" {
				t.Errorf("it said %q, and printed %s", said, output)
			}
		})
	}
}

func TestWhatCmdWouldExpandIsRefused(t *testing.T) {
	for _, word := range []string{"%PATH%", `a"b`, "a\nb"} {
		if line, err := cmd.Join([]string{"echo", word}); err == nil {
			t.Errorf("%q became %q", word, line)
		}
	}
}
