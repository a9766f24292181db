package tools

import (
	"context"
	"errors"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/capture/activity"
)

// ErrQuestionGone is the error for an answer whose question is no longer asked.
var ErrQuestionGone = errors.New("the question is no longer asked, so the answer was dropped")

// LineRequest is a line that a person has written elsewhere and submits whole.
type LineRequest struct {
	SessionID string
	Text      string // Enter is added
	Asker     int64  // Glance.Asker, if it is an answer
	Secret    bool   // it was written in a masked field
}

// SubmitLine types a person's line. Unlike their keystrokes it is refused while somebody else's line is
// unfinished, and an answer is never left to whatever has followed its question.
func (s *Service) SubmitLine(ctx context.Context, request LineRequest) error {
	t, err := s.registry.Find(request.SessionID, s.scope)
	if err != nil {
		return err
	}
	if request.Secret {
		// Behind ssh the question can go while the command stays.
		if status, err := t.Probe(ctx, false); err != nil {
			return err
		} else if activity.Of(status).Kind != activity.Secret {
			return ErrQuestionGone
		}
	}
	keys := lineKeys(ctx, t, request.Text)
	_, err = t.As("page", capture.ByPerson).Type(ctx, capture.Input{Keys: [][]byte{[]byte(keys)}, Line: isLine(keys), For: request.Asker})
	if refused, ok := errors.AsType[*capture.RefusedError](err); ok && refused.Answered() {
		return ErrQuestionGone
	}
	return err
}
