package shell

import (
	"fmt"

	"github.com/porthole-mcp/porthole/platform"
)

// Find returns the path of the named shell, or of the user's if the name is empty.
func Find(name, dir string, env platform.Env) (string, error) {
	if name == "" {
		name = defaultShell(env)
	}
	path, found := findShell(name, dir, env)
	if !found {
		return "", fmt.Errorf("shell %s was not found or cannot be run; name a program on PATH or give its full path, without arguments", name)
	}
	return path, nil
}
