package shell

import (
	"strings"
	"testing"
)

func TestSplitCmdEndsStatementsWhereCmdDoes(t *testing.T) {
	// In each case "¶" is a line break that ends a statement.
	for _, want := range []string{
		"set A=1¶echo %A%",
		"if exist a (\necho a\n) else (\necho b\n)¶dir",
		"for %i in (a\nb) do (\nif %i==a (echo x)\n)¶dir",
		"(echo a\necho b) > f¶dir",
		"dir && (\necho a\n)¶dir",
		"echo :(¶echo \"(\" & echo ^(¶dir",
		"if exist a echo sad :-( or (¶dir",
		"if exist \"a (\" dir¶dir",
		"rem a & (¶:: b & (¶dir",
		"dir C:\\Program Files (x86¶dir",
		"echo a^\nb¶echo c^^¶echo \"d^¶dir",
	} {
		statements, err := SplitCmd(strings.ReplaceAll(want, "¶", "\r\n"))
		var got []string
		for _, statement := range statements {
			got = append(got, statement.Text)
		}
		if strings.Join(got, "¶") != want || err != nil {
			t.Errorf("%q gave %q, %v", want, got, err)
		}
	}
}

func TestSplitCmdNoticesWhatDisturbsThePrompt(t *testing.T) {
	for _, want := range []CmdStatement{
		{Text: "PROMPT $G", MayHidePrompt: true},
		{Text: `cd x && set "prompt=$G"`, MayHidePrompt: true},
		{Text: "@echo off & dir", MayHidePrompt: true},
		{Text: "if exist a start /b a", Background: true},
		{Text: "echo prompt & npm start"},
		{Text: "set /p prompt=Name?"},
	} {
		if got, err := SplitCmd(want.Text); err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%q gave %+v, %v", want.Text, got, err)
		}
	}
}

func TestSplitCmdRefusesKeys(t *testing.T) {
	for _, command := range []string{"echo a\x1bdel b", "echo a\rdel b", "echo \x7f"} {
		if _, err := SplitCmd(command); err == nil || !strings.Contains(err.Error(), "control character") {
			t.Errorf("%q gave %v", command, err)
		}
	}
}
