package tools

import "github.com/porthole-mcp/porthole/capture"

// Names lists the terminals that have not been closed, oldest first. It asks none of them, and so
// is quick enough for a shell's completion.
func (s *Service) Names() (names []string, err error) {
	records, err := s.registry.List()
	for _, record := range records {
		if record.State != capture.Closed && s.scope.Sees(record) {
			names = append(names, record.Name)
		}
	}
	return names, err
}

// Resolve returns the id of the terminal that a name or an id means, running or ended.
func (s *Service) Resolve(sessionID string) (string, error) {
	t, err := s.registry.Find(sessionID, s.scope)
	if err != nil {
		return "", err
	}
	return t.ID, nil
}
