package tools

import (
	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/follow"
	"github.com/porthole-mcp/porthole/tools/internal/notice"
)

// place is what one client has been told of one terminal, and what it has sent there.
type place struct {
	follow.Memory
	echo      follow.Echo // of the last line that it typed
	ended     int64       // the command whose end it has had, until it does anything else
	asker     int64       // the command whose question it has had, until it answers or sees that command gone
	overdrawn string      // as last returned
	explained int64       // 1 more than the number of the program in which it has been told how a statement's end is judged
	told      notice.Told
}

// noteInput is for input that has been typed, and has become the command of that number if it is not 0.
func (p *place) noteInput(echo follow.Echo, command int64) {
	p.Asked, p.echo, p.ended, p.asker = follow.Question{}, echo, 0, 0
	p.Own = max(p.Own, command)
	p.told.Sent = p.Own
}

// noteHeld is for a reply with held_by, or one that tells of a pause's end.
func (p *place) noteHeld(status capture.Status) {
	if status.Paused || p.told.Paused {
		p.told.NotePause(status)
	}
}

func (p *place) noteOutcome(subject follow.Subject, result follow.Result, cursor int64) {
	p.Line, p.Asked, p.asker = cursor, result.Asked, 0
	if p.Line > p.echo.Line {
		p.echo = follow.Echo{}
	}
	if current := result.Status.Current; result.State == follow.Asking && current != nil {
		p.asker = current.Number
	}
	if result.State == follow.Returned && subject.Statement != nil {
		p.explained = subject.Statement.Command + 1
	}
	if p.told.Gone = result.State == follow.Closed; result.State == follow.Asking {
		p.told.Question = result.Asked.Line + 1
	}
	if command := subject.Command; command != nil {
		if result.State == follow.Finished {
			p.told.NoteEnd(command.Number)
		} else if command.Ended.IsZero() {
			p.told.Left = command.Number
		}
		if p.overdrawn = command.Overdrawn; result.State == follow.Finished {
			p.Reported, p.ended = max(p.Reported, command.Number), command.Number
		} else if result.State == follow.Entered {
			p.Reported = max(p.Reported, command.Number) // from now on a wait is for the commands inside it
		}
	}
}

// noteHandOver is for a request to the person: what has ended by then is not what the client will wait for.
func (p *place) noteHandOver(status capture.Status) {
	if p.ended, p.asker = 0, 0; status.Last != nil {
		p.Reported = max(p.Reported, status.Last.Number)
	}
}

// noteSeen is for a reply that shows the terminal as it was in that status.
func (s *Service) noteSeen(t *capture.Terminal, status capture.Status) {
	s.notePlace(t, func(p *place) {
		if status.Current == nil || status.Current.Number != p.asker {
			p.asker = 0
		}
	})
}

func (s *Service) placeIn(t *capture.Terminal) place {
	stored, _ := s.places.LoadOrStore(t.ID, place{Memory: follow.Memory{Client: s.client}})
	return stored.(place)
}

func (s *Service) notePlace(t *capture.Terminal, change func(*place)) {
	for {
		before := s.placeIn(t)
		after := before
		if change(&after); s.places.CompareAndSwap(t.ID, before, after) {
			return
		}
	}
}
