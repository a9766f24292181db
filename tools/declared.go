package tools

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/declared"
)

// Declared is a server that the project's file names and that is not running.
type Declared struct {
	Name       string `json:"name"`
	Command    string `json:"command"`
	WorkingDir string `json:"working_dir"`
	Port       int    `json:"port,omitempty"`
	// Variables names those that the file sets for it. Their values stay in the file, as some are secrets.
	Variables []string `json:"variables,omitempty"`
}

// findDeclared returns the path of the file that counts for this client, or "".
func (s *Service) findDeclared() string {
	dir, err := s.scope.ResolveDir("")
	if err != nil {
		return ""
	}
	return declared.Find(realDir(dir), capture.ProjectOf(dir))
}

// notRunning lists the declared servers that no terminal of the project is busy with.
func (s *Service) notRunning(running []Info) (list []Declared, err error) {
	path := s.findDeclared()
	if path == "" {
		return nil, nil
	}
	file, err := declared.Load(path)
	dialect := "" // of the shell that a new terminal most likely has
	if runtime.GOOS == "windows" {
		dialect = "powershell"
	}
	project := s.projectOf(file.Dir)
	for _, server := range file.Servers {
		command, err := server.Command(dialect)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if !slices.ContainsFunc(running, func(info Info) bool {
			done := server.WaitForExit && info.LastExitCode != nil && *info.LastExitCode == 0
			return info.Name == server.Name && info.Project == project && (info.State != stateIdle || done)
		}) {
			list = append(list, Declared{server.Name, command, server.Dir, server.Port, slices.Sorted(maps.Keys(server.Env))})
		}
	}
	return list, err
}

func realDir(dir string) string {
	resolved, _ := filepath.EvalSymlinks(dir)
	return cmp.Or(resolved, dir)
}

func (s *Service) projectOf(dir string) string {
	return cmp.Or(s.settings.Project, capture.ProjectOf(dir), capture.DefaultProject)
}

// within is the service for one project's terminals alone, as a client of that name.
func (s *Service) within(project, client string) *Service {
	other := s.Client(client)
	other.scope = capture.Scope{Project: project}
	return other
}

// loadDeclared reads the request's file, and returns the service for its project.
func (s *Service) loadDeclared(request UpRequest) (*Service, declared.File, error) {
	path := cmp.Or(request.File, s.findDeclared())
	if path == "" {
		return nil, declared.File{}, fmt.Errorf("no servers are declared here; write one of %s", strings.Join(declared.FileNames, ", "))
	}
	file, err := declared.Load(path)
	if err == nil && len(file.Servers) == 0 {
		err = fmt.Errorf("%s declares no servers", file.Path)
	}
	return s.within(s.projectOf(file.Dir), upClient), file, err
}
