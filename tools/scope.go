package tools

import "github.com/porthole-mcp/porthole/capture"

// WithoutProject returns a service for a client that is in no project. It sees every project's
// terminals, and puts a new one in the project of its working directory.
func (s *Service) WithoutProject() *Service {
	other := s.Client(s.client)
	other.scope = capture.Scope{All: true}
	return other
}
