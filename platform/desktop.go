package platform

import (
	"os"
	"slices"
	"strings"
)

// DesktopProgram is a program that shows a window.
type DesktopProgram struct {
	Path string   `json:"path"`
	Args []string `json:"args"` // without the program itself
	Dir  string   `json:"dir"`
	Env  Env      `json:"env"`
	// ConsoleTitle, on Windows, gives the program a console window of its own with that title.
	ConsoleTitle string `json:"console_title,omitempty"`
}

// The variables that MCP clients drop, by what they belong to.
var (
	displayVariables = []string{"DISPLAY", "WAYLAND_DISPLAY"}
	sessionVariables = []string{
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP",
		"XDG_SESSION_TYPE", "XDG_DATA_DIRS", "XDG_CONFIG_DIRS", "XMODIFIERS", "GTK_IM_MODULE", "QT_IM_MODULE",
	}
	localeVariables = []string{"LANG", "LC_ALL", "LC_CTYPE"}
	userVariables   = []string{
		"SSH_AUTH_SOCK", "TMPDIR", "SSH_CONNECTION", "BROWSER", "TERMINAL", "XDG_CONFIG_HOME",
		"WSL_DISTRO_NAME", "WSL_INTEROP", "WSLENV",
	}
)

// Desktop returns the variables of the user's desktop session, as found in this process, the
// processes above it, then the user's service manager. An empty DISPLAY of our own means no desktop.
func Desktop() Env { return findDesktop(os.Environ(), ancestorEnvs, serviceManagerEnv) }

func findDesktop(own Env, ancestors func() []Env, serviceManager func() Env) Env {
	found := Env{}.adopt(own)
	for _, ancestor := range ancestors() {
		found = found.adopt(ancestor)
	}
	// Somebody who came in by ssh does not sit at the machine's own screen.
	if !found.setsAny(displayVariables) && found.Get("SSH_CONNECTION") == "" {
		found = found.adopt(serviceManager())
	}
	return found
}

// HasDisplay reports whether the variables name an X11 or Wayland display.
func (e Env) HasDisplay() bool { return e.Get("DISPLAY") != "" || e.Get("WAYLAND_DISPLAY") != "" }

func (e Env) setsAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, set := e.Lookup(name)
		return set
	})
}

// adopt fills gaps from a source that is further away. It never mixes two desktops, whose bus would
// open the window on the other's screen, nor two locales.
func (e Env) adopt(source Env) Env {
	names := userVariables
	if !e.contradicts(source) {
		names = slices.Concat(names, sessionVariables)
	}
	if !e.setsAny(localeVariables) {
		names = slices.Concat(names, localeVariables)
	}
	for _, entry := range source {
		if name, value, _ := strings.Cut(entry, "="); slices.Contains(names, name) {
			e = e.WithDefault(name, value)
		}
	}
	return e
}

func (e Env) contradicts(source Env) bool {
	return source.HasDisplay() && slices.ContainsFunc(displayVariables, func(name string) bool {
		ours, set := e.Lookup(name)
		return set && ours != source.Get(name)
	})
}
