package installers

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/settings"
)

// system is the machine as the installer sees it, so that tests and the docs can describe any OS on any other.
type system struct {
	os       string
	home     string
	state    string // Porthole's own folder
	workDir  string
	self     string // the running binary
	getenv   func(name string) string
	lookPath func(name string) (string, error)
	folders  func(parent, pattern string) []string
}

func thisSystem() (system, error) {
	loaded, _ := settings.Load() // a bad variable keeps its default, and is not the installer's to report
	s := system{
		os: runtime.GOOS, home: settings.UserHome(), state: loaded.Home,
		getenv: os.Getenv, lookPath: exec.LookPath, folders: matching,
	}
	if s.home == "" {
		return s, errors.New("the home folder is unknown: set HOME, or USERPROFILE on Windows")
	}
	var err error
	if s.workDir, err = os.Getwd(); err != nil {
		return s, err
	}
	s.self, err = os.Executable()
	return s, err
}

// dir returns the folder that a variable names, or else the fallback.
func (s system) dir(variable, fallback string) string {
	if value := s.getenv(variable); value != "" {
		return value
	}
	return fallback
}

// apps returns the folder where desktop programs keep their settings.
func (s system) apps() string {
	switch s.os {
	case "windows":
		return s.dir("APPDATA", filepath.Join(s.home, "AppData/Roaming"))
	case "darwin":
		return filepath.Join(s.home, "Library/Application Support")
	}
	return s.dir("XDG_CONFIG_HOME", filepath.Join(s.home, ".config"))
}

// matching is not filepath.Glob, which would read brackets in the user's name as a pattern.
func matching(parent, pattern string) []string {
	var found []string
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if match, _ := filepath.Match(pattern, entry.Name()); match {
			found = append(found, filepath.Join(parent, entry.Name()))
		}
	}
	return found
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// place is where a client may keep its config. The client is there if the file or the sign is.
type place struct{ sign, file string }

func in(folder, file string) place { return place{sign: folder, file: filepath.Join(folder, file)} }

// target is one config file of one client.
type target struct {
	client
	path      string
	inProject bool
}

// userFiles returns the client's files for the whole account, or none if it does not seem to be installed.
func (s system) userFiles(c client) []string {
	var files []string
	places := c.places(s)
	for _, p := range places {
		if exists(p.sign) || exists(p.file) {
			files = append(files, p.file)
		}
	}
	if files == nil && c.program != "" {
		if _, err := s.lookPath(c.program); err == nil {
			// A command reads the folder that is named after it, not its editor extension's.
			own := slices.IndexFunc(places, func(p place) bool { return filepath.Base(p.sign) == "."+c.program })
			files = []string{places[max(own, 0)].file}
		}
	}
	return files
}

// targets returns the files of the named clients, or with no names those of the clients that are present.
func (s system) targets(names []string, inProject bool) ([]target, error) {
	chosen := clients()
	if len(names) > 0 {
		chosen = nil
	}
	for _, name := range names {
		c, err := clientNamed(name)
		if err != nil {
			return nil, err
		}
		if inProject && c.project == "" {
			return nil, fmt.Errorf("%s has no settings for one project: leave out --project", c.title)
		}
		if !slices.ContainsFunc(chosen, func(other client) bool { return other.id == c.id }) {
			chosen = append(chosen, c)
		}
	}
	var targets []target
	for _, c := range chosen {
		files := s.userFiles(c)
		if files == nil && len(names) > 0 {
			files = []string{c.places(s)[0].file}
		}
		if inProject {
			if own := filepath.Join(s.workDir, c.project); c.project != "" && (files != nil || exists(own)) {
				targets = append(targets, target{client: c, path: own, inProject: true})
			}
			continue
		}
		for _, file := range files {
			targets = append(targets, target{client: c, path: file})
		}
	}
	return targets, nil
}

// backupPath keeps a project's backups out of its work tree, where they could be committed with their secrets.
func (s system) backupPath(t target) string {
	if !t.inProject {
		return t.path + ".porthole-backup"
	}
	parts := strings.FieldsFunc(t.path, func(r rune) bool { return r == '/' || r == '\\' || r == ':' })
	return filepath.Join(s.state, "backups", filepath.Join(parts...))
}
