package tools

// Remove deletes a terminal that has ended, with its history.
func (s *Service) Remove(sessionID string) error {
	t, err := s.registry.Find(sessionID, s.scope)
	if err != nil {
		return err
	}
	return t.Remove()
}
