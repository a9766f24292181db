package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
	"github.com/porthole-mcp/porthole/internal/settings"
)

// DefaultProject holds the terminals of clients that are in no project.
const DefaultProject = "default"

// Scope is the terminals that a client means by a name.
type Scope struct {
	Project string // empty for a client that is in no project
	All     bool   // other projects count too, after its own
}

// CurrentScope is the scope of this process: the named project, else that of its directory.
func CurrentScope(project string) Scope {
	if project == "" {
		dir, _ := os.Getwd()
		project = ProjectOf(dir)
	}
	return Scope{Project: project, All: project == ""}
}

// Sees reports whether the terminal is in the scope.
func (s Scope) Sees(record wire.Record) bool { return s.All || record.Project == s.Project }

// ProjectOf returns the git work tree around a directory, else the directory itself. It returns ""
// for the places in which desktop clients start their servers.
func ProjectOf(dir string) string { return wire.PathText(projectDir(dir)) }

func projectDir(dir string) string {
	dir = realPath(dir)
	home := realPath(settings.UserHome())
	if dir == "" || dir == filepath.Dir(dir) || dir == home {
		return ""
	}
	// A home folder under git holds dotfiles, and is not the project of all that lies below it.
	for top := dir; top != filepath.Dir(top) && top != home; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	if isProgramFolder(dir) {
		return ""
	}
	return dir
}

func realPath(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
		return resolved
	}
	return dir
}

func isProgramFolder(dir string) bool {
	if program, err := os.Executable(); err == nil && dir == filepath.Dir(realPath(program)) {
		return true
	}
	path := strings.ToLower(strings.ReplaceAll(dir, `\`, "/")) + "/"
	within := func(part string) bool { return strings.Contains(path, part) }
	under := func(part string) bool { return strings.HasPrefix(path, part) }
	return slices.ContainsFunc([]string{"/usr/share/", "/usr/lib/", "/snap/", "/tmp/.mount_"}, under) ||
		slices.ContainsFunc([]string{".app/contents/", ":/windows/", ":/program files"}, within) ||
		within("/appdata/") && !within("/appdata/local/temp/")
}
