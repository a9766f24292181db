package tools

import "context"

// Pause takes a terminal for a person. Until Resume, clients can read it, and their input, restarts and
// closes are refused. The pause outlives every client and window.
func (s *Service) Pause(ctx context.Context, sessionID string) error {
	return s.setPaused(ctx, sessionID, true)
}

// Resume hands a paused terminal back.
func (s *Service) Resume(ctx context.Context, sessionID string) error {
	return s.setPaused(ctx, sessionID, false)
}

func (s *Service) setPaused(ctx context.Context, sessionID string, paused bool) error {
	t, err := s.registry.Find(sessionID, s.scope)
	if err != nil {
		return err
	}
	return t.Pause(ctx, paused)
}
