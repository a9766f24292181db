package window

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/platform"
)

func TestCommands(t *testing.T) {
	w := words{
		relay: []string{`C:\a;b & c\p.exe`, "{cols}"}, size: capture.Size{Cols: 91, Rows: 17},
		script: "/s.command", profile: "/P.terminal", distro: "Ubuntu-24.04", user: "me",
	}
	const relay = `C:\a;b & c\p.exe|{cols}`
	for _, c := range []struct{ system, choice, want string }{
		{onLinux, "gnome-terminal", "gnome-terminal|--window|--geometry=91x17|--|" + relay},
		{onLinux, "/opt/my tools/foot", "/opt/my tools/foot|--window-size-chars=91x17|" + relay},
		{onLinux, "gnome-console", "kgx|-e|/s.command"},
		{onLinux, "/opt/my tools/unheard-of", "/opt/my tools/unheard-of|-e|/s.command"},
		{onLinux, "xdg-terminal-exec", "xdg-terminal-exec|" + relay},
		{onMacOS, "", "open|-g|-b|com.apple.Terminal|/P.terminal"},
		{onMacOS, "Terminal.app", "open|-g|-b|com.apple.Terminal|/P.terminal"},
		{onMacOS, "/Applications/WezTerm.app", "open|-g|-n|-a|WezTerm|--args|--config|initial_cols=91|--config|initial_rows=17|start|--|" + relay},
		{onWindows, "", `wt.exe|-w|new|--size|91,17|new-tab|--useApplicationTitle|C:\a\;b & c\p.exe|{cols}`},
		{onWindows, "conhost.exe", relay},
		{onWindows, `D:\Tools\Alacritty.exe`, `D:\Tools\Alacritty.exe|-o|window.dimensions.columns=91|-o|window.dimensions.lines=17|-e|` + relay},
		{onWSL, "console", "cmd.exe|/d|/c|start|wsl.exe|--distribution|Ubuntu-24.04|--user|me|--exec|/bin/sh|/s.command"},
	} {
		argv, err := desktop{system: c.system}.drivers(c.choice)[0].argv(w)
		if got := strings.Join(argv, "|"); got != c.want || err != nil {
			t.Errorf("%s with %q: got %s, %v\nwant %s", c.system, c.choice, got, err, c.want)
		}
	}
}

func TestEveryDriverRunsTheRelayOnce(t *testing.T) {
	w := words{relay: []string{"RELAY"}, script: "RELAY", profile: "RELAY"}
	for _, d := range slices.Concat(linuxDrivers, macDrivers, windowsDrivers, wslDrivers) {
		if line := strings.Join(must(d.argv(w)), " "); strings.Count(line, "RELAY") != 1 || !strings.HasSuffix(line, "RELAY") || strings.Contains(line, "{") {
			t.Errorf("%s: %s", d.name, line)
		}
	}
}

func TestWhatCannotBeQuotedIsRefused(t *testing.T) {
	if argv, err := windowsDrivers[0].argv(words{relay: []string{`C:\%PATH%\p.exe`}}); err == nil {
		t.Errorf("wt.exe would expand %q", argv)
	}
	for _, name := range []string{"a b", "a&calc", "%PATH%", "--help", `a"b`, "a;b", "a^b"} {
		for _, w := range []words{{distro: name}, {user: name}} {
			if argv, err := wslDrivers[0].argv(w); err == nil {
				t.Errorf("cmd.exe would get %q", argv)
			}
		}
	}
}

func names(drivers []driver) (all []string) {
	for _, d := range drivers {
		all = append(all, d.name)
	}
	return all
}

func TestOrder(t *testing.T) {
	for _, c := range []struct {
		system string
		env    platform.Env
		start  string
	}{
		{onLinux, platform.Env{"DISPLAY=:1"}, "xdg-terminal-exec gnome-terminal ptyxis kgx konsole"},
		{onLinux, platform.Env{"DISPLAY=:1", "XDG_CURRENT_DESKTOP=KDE"}, "xdg-terminal-exec konsole gnome-terminal"},
		{onLinux, platform.Env{"DISPLAY=:1", "XDG_CURRENT_DESKTOP=x:MATE", "TERMINAL=kitty"}, "kitty xdg-terminal-exec mate-terminal"},
		{onLinux, platform.Env{"WAYLAND_DISPLAY=w", "XDG_CURRENT_DESKTOP=sway"}, "xdg-terminal-exec foot"},
		{onLinux, platform.Env{"DISPLAY=:1", "XDG_CURRENT_DESKTOP=sway"}, "xdg-terminal-exec gnome-terminal"},
		{onWSL, platform.Env{"DISPLAY=:0"}, "wt console xdg-terminal-exec"},
		{onWSL, nil, "wt console."},
		{onWindows, nil, "wt console."},
		{onMacOS, nil, "terminal terminal."},
	} {
		if got := strings.Join(names(desktop{c.system, c.env}.drivers("")), " ") + "."; !strings.HasPrefix(got, c.start) {
			t.Errorf("%s with %v: got %s, want %s first", c.system, c.env, got, c.start)
		}
	}
}

func TestWindowsGetUTF8(t *testing.T) {
	env := desktop{onLinux, platform.Env{"LC_ALL=C", "LANG=de_DE.UTF-8"}}.windowEnv()
	if env.Get("LC_ALL") != "" || env.Get("LC_CTYPE") != "C.UTF-8" {
		t.Errorf("under LC_ALL=C: %v", env)
	}
	if env = (desktop{onLinux, platform.Env{"LANG=ja_JP.utf8"}}).windowEnv(); env.Get("LC_CTYPE") != "" {
		t.Errorf("a good locale was overridden: %v", env)
	}
}

func TestWindowsFolders(t *testing.T) {
	const mounts = `/dev/sdc / ext4 rw,relatime 0 0
drivers /usr/lib/wsl/drivers 9p ro,aname=drivers;fmask=222 0 0
C:\134 /my\040drives/c 9p rw,noatime,aname=drvfs;path=C:\;uid=1000 0 0
D: /mnt/d drvfs rw,noatime 0 0
`
	if got := windowsFolders(mounts); !slices.Equal(got, []string{"/my drives/c/Windows/System32", "/mnt/d/Windows/System32"}) {
		t.Errorf("got %q", got)
	}
}

func TestToggleSurvivesAnySplit(t *testing.T) {
	const on, off = "\x1b[?1049h", "\x1b[?1049l"
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{on, off, "\x1b[?104", "x", "some longer text"}
	var stream []byte
	for range 3000 {
		stream = append(stream, pieces[random.IntN(len(pieces))]...)
	}
	state := toggle{on: on, off: off}
	for at := 0; at < len(stream); {
		next := min(at+random.IntN(30), len(stream))
		want := bytes.LastIndex(stream[:next], []byte(on)) > bytes.LastIndex(stream[:next], []byte(off))
		if state.feed(stream[at:next]) != want {
			t.Fatalf("wrong after byte %d", next)
		}
		at = next
	}
}
