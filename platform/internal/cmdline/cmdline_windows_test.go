package cmdline

import (
	"strings"
	"testing"
)

func TestCmdGetsItsCommandAsWritten(t *testing.T) {
	for want, args := range map[string][]string{
		`C:\cmd.exe /d`:                          {"/d"},
		`C:\cmd.exe /d /s /c "echo "a b" & dir"`: {"/d", "/c", `echo "a b" & dir`},
		`C:\cmd.exe /s /K "type "a b" && dir"`:   {"/K", "type", "a b", "&&", "dir"},
	} {
		if _, got, _ := For(`C:\cmd.exe`, args); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestABatchFileTakesNoLineBreak(t *testing.T) {
	if _, _, err := For(`C:\npm.cmd`, []string{"a\nb"}); err == nil || !strings.Contains(err.Error(), "line break") {
		t.Errorf("a line break gave %v", err)
	}
}
