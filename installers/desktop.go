package installers

import (
	"strings"

	"github.com/porthole-mcp/porthole/installers/internal/configfile"
)

// carrier is how the variables that a window and ssh need get past a client that would drop them.
// Several change with each login, so a client is told to pass on its own wherever it can be.
type carrier int

const (
	inherited   carrier = iota // the client passes its whole environment
	byName                     // env_vars lists what to pass
	byReference                // "${env:NAME}"
	byExpansion                // "${NAME:-default}"
	byValue                    // only fixed values
)

func desktopVariables(os string) []string {
	switch os {
	case "windows":
		return nil // Windows needs none to open a window
	case "darwin":
		return []string{"SSH_AUTH_SOCK"}
	}
	return []string{
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR",
		"XDG_CURRENT_DESKTOP", "SSH_AUTH_SOCK", "WSL_DISTRO_NAME", "WSL_INTEROP",
	}
}

// carried returns the entry's env and env_vars, before the user's own settings.
func (s system) carried(how carrier) (env configfile.Object, names []any) {
	env = configfile.Object{}
	if s.getenv("PORTHOLE_HOME") != "" {
		env["PORTHOLE_HOME"] = s.state // or the client and the command line would see different terminals
	}
	for _, name := range desktopVariables(s.os) {
		value := s.getenv(name)
		switch {
		case how == byName:
			names = append(names, name)
		case how == byReference && value != "": // Cline passes a reference to an unset variable as text
			env[name] = "${env:" + name + "}"
		case how == byExpansion && name == "XAUTHORITY": // when it is empty, Xlib does not try its default
			env[name] = "${XAUTHORITY:-$HOME/.Xauthority}"
		case how == byExpansion && name == "SSH_AUTH_SOCK":
			env[name] = "${SSH_AUTH_SOCK:-}"
		case how == byValue && value != "" && outlastsLogin(name, value):
			env[name] = value
		}
	}
	return env, names
}

// outlastsLogin tells the values that will be right tomorrow from random names and ssh's forwarded display.
func outlastsLogin(name, value string) bool {
	switch name {
	case "DISPLAY":
		return strings.HasPrefix(value, ":")
	case "XAUTHORITY":
		return strings.HasSuffix(value, "Xauthority")
	case "DBUS_SESSION_BUS_ADDRESS":
		return strings.HasSuffix(value, "/bus")
	case "SSH_AUTH_SOCK":
		return strings.HasPrefix(value, "/run/user/")
	}
	return name != "WSL_INTEROP"
}
