package shell

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/login"
	"github.com/porthole-mcp/porthole/platform"
)

// AddLoginPath gives a shell the folders that the user's profile adds, if its PATH shows that the creator has
// never read that. It is for Linux, where a terminal's shell is no login shell.
func AddLoginPath(ctx context.Context, c *platform.Command) {
	env := platform.Env(c.Env)
	if needsLogin() || !isSystemPath(env.Get("PATH")) {
		return
	}
	reader := "/bin/sh"
	if name, _ := dialectOf(c.Path); slices.Contains([]string{"bash", "zsh"}, name) {
		reader = c.Path
	}
	folders := filepath.SplitList(login.Env(ctx, reader, c.Dir, env, "-l").Get("PATH"))
	for _, own := range filepath.SplitList(env.Get("PATH")) {
		if !slices.Contains(folders, own) {
			folders = append(folders, own)
		}
	}
	c.Env = env.With("PATH", strings.Join(folders, ":"))
}

func isSystemPath(path string) bool {
	return !slices.ContainsFunc(filepath.SplitList(path), func(folder string) bool {
		base := strings.TrimPrefix(strings.TrimPrefix(folder, "/usr"), "/local")
		return !slices.Contains([]string{"/bin", "/sbin", "/games", "/snap/bin"}, base)
	})
}
