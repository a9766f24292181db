package tools

import "github.com/porthole-mcp/porthole/capture"

// WithoutProject returns a service for a client that is in no project. It sees every project's
// terminals, and puts a new one in the project of its working directory.
func (s *Service) WithoutProject() *Service {
	other := s.Client(s.client)
	other.scope = capture.Scope{All: true}
	return other
}

// InFolders returns the same client's service for the time in which it works in these folders, such as MCP's
// roots. The first is its project and where its terminals start, unless a project has been named.
func (s *Service) InFolders(folders ...string) *Service {
	if s.settings.Project != "" {
		return s
	}
	other := *s
	other.scope = s.scope.In(folders)
	return &other
}
