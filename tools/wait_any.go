package tools

import (
	"context"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/args"
	"github.com/porthole-mcp/porthole/internal/caller"
	"github.com/porthole-mcp/porthole/tools/internal/follow"
)

const maxWaitedOn = 100

// WaitAnyRequest is a WaitRequest for one terminal or several.
type WaitAnyRequest struct {
	SessionID  string   `json:"session_id,omitempty"`
	SessionIDs []string `json:"session_ids,omitempty" desc:"Instead: the first of these to meet the condition"`
	WaitRequest
}

// WaitAny is Wait for the first of several terminals to end its command, ask a question or meet the condition.
// The outcome names that terminal, and the output of the others stays unread.
func (s *Service) WaitAny(ctx context.Context, request WaitAnyRequest) (Outcome, error) {
	refs := request.SessionIDs
	for _, ref := range []string{request.SessionID, request.WaitRequest.SessionID} {
		if ref != "" {
			refs = append([]string{ref}, refs...)
		}
	}
	switch {
	case len(refs) == 0:
		return Outcome{}, &args.Error{Field: "session_id", Accepts: "a string, unless session_ids lists several terminals"}
	case len(request.SessionIDs) == 0:
		request.WaitRequest.SessionID = refs[0]
		return s.Wait(ctx, request.WaitRequest)
	case len(refs) > maxWaitedOn:
		return Outcome{}, &args.Error{Field: "session_ids", Accepts: "at most 100 terminals", Got: len(refs)}
	case request.Since != nil && len(refs) > 1:
		return Outcome{}, &args.Error{Field: "since", Accepts: "left out with several terminals, as each numbers its own lines", Got: *request.Since}
	}
	return s.waitForFirst(ctx, refs, request.WaitRequest)
}

func (s *Service) waitForFirst(ctx context.Context, refs []string, request WaitRequest) (Outcome, error) {
	var waits []*wait
	var waiters []*follow.Waiter
	var statuses []capture.Status
	for _, request.SessionID = range refs {
		w, status, err := s.join(ctx, request)
		if err != nil {
			return Outcome{}, err
		}
		if !slices.ContainsFunc(waits, func(other *wait) bool { return other.Terminal.ID == w.Terminal.ID }) {
			w.Goal.Timeout = caller.Of(ctx).Limit(w.Goal.Timeout)
			waits, waiters, statuses = append(waits, w), append(waiters, &w.Waiter), append(statuses, status)
		}
	}
	winner, result, err := follow.First(ctx, waiters, statuses)
	if err != nil {
		return Outcome{}, err
	}
	if winner < 0 {
		return Outcome{State: outcomeStates[result.State], Detail: result.Detail, DurationMS: time.Since(waits[0].began).Milliseconds()}, nil
	}
	out, err := waits[winner].report(ctx, result)
	out.SessionID, out.Name = waits[winner].Terminal.ID, waits[winner].Terminal.Name
	return out, err
}
