package platform

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// startable lists the kinds of file that StartPTY can run, in the default order of PATHEXT.
var startable = []string{".com", ".exe", ".bat", ".cmd"}

// LookPath finds a program as a shell with that environment would, in that directory. Unlike
// cmd.exe it takes no bare name from the directory itself, where a cloned project could plant one.
func LookPath(name, dir string, env Env) (string, bool) {
	if strings.ContainsAny(name, `\/:`) {
		return withExtension(resolve(name, dir), env)
	}
	for _, folder := range filepath.SplitList(env.Get("PATH")) {
		if !filepath.IsAbs(folder) {
			continue
		}
		if path, found := withExtension(filepath.Join(folder, name), env); found {
			return path, true
		}
	}
	return "", false
}

func resolve(name, dir string) string {
	switch {
	case filepath.VolumeName(name) != "":
		return filepath.Clean(name)
	case os.IsPathSeparator(name[0]):
		return filepath.Clean(filepath.VolumeName(dir) + name)
	}
	return filepath.Join(dir, name)
}

// withExtension passes over a file with no extension, such as the sh script beside npm.cmd.
func withExtension(path string, env Env) (string, bool) {
	if slices.Contains(startable, strings.ToLower(filepath.Ext(path))) && isFile(path) {
		return path, true
	}
	extensions := startable
	if list := env.Get("PATHEXT"); list != "" {
		extensions = strings.Split(strings.ToLower(list), ";")
	}
	for _, extension := range extensions {
		if slices.Contains(startable, extension) && isFile(path+extension) {
			return path + extension, true
		}
	}
	return path, false
}

// isFile does not follow links: a Store program's alias is one that only CreateProcess understands.
func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}
