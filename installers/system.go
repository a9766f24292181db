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

	"github.com/porthole-mcp/porthole/installers/internal/clients"
	"github.com/porthole-mcp/porthole/internal/settings"
)

// system is the machine as the installer sees it, so that tests and the docs can describe any OS on any other.
type system struct {
	clients.Host
	state    string // Porthole's own folder
	workDir  string
	self     string // the running binary
	lookPath func(name string) (string, error)
}

func thisSystem() (system, error) {
	loaded, _ := settings.Load() // a bad variable keeps its default, and is not the installer's to report
	s := system{
		Host:  clients.Host{OS: runtime.GOOS, Home: settings.UserHome(), Getenv: os.Getenv, Folders: matching},
		state: loaded.Home, lookPath: exec.LookPath,
	}
	if s.Home == "" {
		return s, errors.New("the home folder is unknown: set HOME, or USERPROFILE on Windows")
	}
	var err error
	if s.workDir, err = os.Getwd(); err != nil {
		return s, err
	}
	s.self, err = os.Executable()
	return s, err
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

// target is one config file of one client.
type target struct {
	clients.Client
	path      string
	inProject bool
}

// userFiles returns the client's files for the whole account, or none if it does not seem to be installed.
func (s system) userFiles(c clients.Client) []string {
	var files []string
	places := c.Places(s.Host)
	for _, p := range places {
		if exists(p.Sign) || exists(p.File) {
			files = append(files, p.File)
		}
	}
	if files == nil && c.Program != "" {
		if _, err := s.lookPath(c.Program); err == nil {
			// A command reads the folder that is named after it, not its editor extension's.
			own := slices.IndexFunc(places, func(p clients.Place) bool { return filepath.Base(p.Sign) == "."+c.Program })
			files = []string{places[max(own, 0)].File}
		}
	}
	return files
}

// targets returns the files of the named clients, or with no names those of the clients that are present.
func (s system) targets(names []string, inProject bool) ([]target, error) {
	chosen := clients.All()
	if len(names) > 0 {
		chosen = nil
	}
	for _, name := range names {
		c, err := clients.Named(name)
		if err != nil {
			return nil, err
		}
		if inProject && c.Project == "" {
			return nil, fmt.Errorf("%s has no settings for one project: leave out --project", c.Title)
		}
		if !slices.ContainsFunc(chosen, func(other clients.Client) bool { return other.ID == c.ID }) {
			chosen = append(chosen, c)
		}
	}
	var targets []target
	for _, c := range chosen {
		files := s.userFiles(c)
		if files == nil && len(names) > 0 {
			files = []string{c.Places(s.Host)[0].File}
		}
		if inProject {
			if own := filepath.Join(s.workDir, c.Project); c.Project != "" && (files != nil || exists(own)) {
				targets = append(targets, target{Client: c, path: own, inProject: true})
			}
			continue
		}
		for _, file := range files {
			targets = append(targets, target{Client: c, path: file})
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
