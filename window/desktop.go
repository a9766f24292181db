// Package window opens native windows on terminals, and is the relay that runs in them.
package window

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/settings"
	"github.com/porthole-mcp/porthole/platform"
)

// The values of Platform.
const (
	onLinux   = "linux"
	onMacOS   = "macos"
	onWindows = "windows"
	onWSL     = "wsl"
)

// Platform returns "linux", "macos", "windows" or "wsl".
func Platform() string {
	switch {
	case runtime.GOOS == "darwin":
		return onMacOS
	case runtime.GOOS == "windows":
		return onWindows
	case platform.IsWSL():
		return onWSL
	}
	return onLinux
}


// A desktop is where windows open. Its system is a value so that each one's logic runs everywhere.
type desktop struct {
	system string
	env    platform.Env // for the programs that we start on it
}

func currentDesktop() desktop {
	// A window outlives its creator and may open tabs, so it gets nothing that is the creator's alone.
	env := platform.Env(os.Environ()).Without(capture.SessionVariable, "PORTHOLE_TOKEN",
		"GNOME_TERMINAL_SCREEN", "GNOME_TERMINAL_SERVICE", "DESKTOP_STARTUP_ID", "XDG_ACTIVATION_TOKEN", "TMUX", "STY")
	for _, entry := range platform.Desktop() {
		name, value, _ := strings.Cut(entry, "=")
		env = env.WithDefault(name, value)
	}
	return desktop{system: Platform(), env: env}
}

// hasDisplay is false for a Linux without X11 or Wayland. WSL may still reach the Windows desktop.
func (d desktop) hasDisplay() bool {
	return d.system == onMacOS || d.system == onWindows || d.env.HasDisplay()
}

// windowEnv is the environment of a terminal program, which must take what the relay writes as UTF-8.
func (d desktop) windowEnv() platform.Env {
	if d.system != onLinux && d.system != onWSL {
		return d.env
	}
	// An X11 window manager leaves the focus alone if what started the window seems long past.
	env := d.env.With("DESKTOP_STARTUP_ID", "porthole_TIME1")
	locale := strings.ToLower(cmp.Or(env.Get("LC_ALL"), env.Get("LC_CTYPE"), env.Get("LANG")))
	if !strings.Contains(locale, "utf-8") && !strings.Contains(locale, "utf8") {
		env = env.Without("LC_ALL").With("LC_CTYPE", "C.UTF-8")
	}
	return env
}

// find looks for a program on PATH, then where the system keeps it, as a client's PATH may be short.
func (d desktop) find(name string) (string, bool) {
	name = settings.ExpandHome(name)
	here, _ := os.Getwd()
	if path, found := platform.LookPath(name, here, d.env); found || filepath.Base(name) != name {
		return path, found
	}
	var folders []string
	switch d.system {
	case onWindows:
		// An execution alias, as wt.exe is, is a reparse point that cannot be followed.
		local := cmp.Or(d.env.Get("LOCALAPPDATA"), filepath.Join(settings.UserHome(), "AppData", "Local"))
		alias := filepath.Join(local, "Microsoft", "WindowsApps", name)
		if _, err := os.Lstat(alias); err == nil {
			return alias, true
		}
		folders = []string{filepath.Join(cmp.Or(d.env.Get("SystemRoot"), `C:\Windows`), "System32")}
	case onMacOS:
		folders = []string{"/usr/bin", "/opt/homebrew/bin", "/usr/local/bin"}
	case onWSL:
		mounts, _ := os.ReadFile("/proc/mounts")
		folders = windowsFolders(string(mounts))
	}
	return platform.LookPath(name, here, platform.Env{"PATH=" + strings.Join(folders, string(os.PathListSeparator))})
}

// windowsFolders lists System32 on each Windows drive that WSL has mounted.
func windowsFolders(mounts string) (folders []string) {
	for line := range strings.Lines(mounts) {
		if fields := strings.Fields(line); len(fields) > 3 && (fields[2] == "drvfs" || strings.Contains(fields[3], "aname=drvfs")) {
			folders = append(folders, strings.ReplaceAll(fields[1], `\040`, " ")+"/Windows/System32")
		}
	}
	return folders
}

// startDir is a directory that a window may keep in use. cmd.exe refuses one inside WSL.
func (d desktop) startDir(program string) string {
	if d.system == onWSL && strings.HasSuffix(program, ".exe") {
		return filepath.Dir(program)
	}
	if info, err := os.Stat(settings.UserHome()); err == nil && info.IsDir() {
		return settings.UserHome()
	}
	return string(filepath.Separator)
}
