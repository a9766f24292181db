package settings

import (
	"os"
	"os/user"
	"path/filepath"
)

// UserHome returns the user's home folder, even if a client has dropped its variable.
func UserHome() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	if me, err := user.Current(); err == nil {
		return me.HomeDir
	}
	return ""
}

// ExpandHome replaces a leading "~", which no shell has expanded in a client's config or an agent's argument.
func ExpandHome(path string) string {
	if path == "~" || len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		return filepath.Join(UserHome(), path[1:])
	}
	return path
}
