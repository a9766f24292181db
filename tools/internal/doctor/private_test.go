package doctor

import "testing"

func TestAReportHidesWhoseItIs(t *testing.T) {
	id := identity{home: `C:\Users\Ada L`, user: "ada", host: "ADA-PC", token: "s3cret"}
	for text, want := range map[string]string{
		`c:\users\ada l\.porthole is yours`:        `~\.porthole is yours`,
		`got "C:\\Users\\Ada L\\x" C:/Users/Ada L`: `got "~\\x" ~`,
		`/mnt/ada/ada/adam on ada-pc`:              `/mnt/<user>/<user>/adam on <host>`,
		`PORTHOLE_TOKEN="s3cret" is too short`:     `PORTHOLE_TOKEN="<token>" is too short`,
	} {
		if got := id.hide(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}
