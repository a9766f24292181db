package tools

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/capture"
)

// Event is something that happened in a terminal.
type Event struct {
	Type       string `json:"type"` // terminal_created, output, exit or terminal_killed
	TerminalID string `json:"terminalId"`
	Data       string `json:"data,omitempty"` // output, as the program wrote it
}

// Events reports all that happens in the terminals after it returns, and nothing older. The channel
// is closed once ctx has ended. A slow reader misses output and holds nobody up.
func (s *Service) Events(ctx context.Context) (<-chan Event, error) {
	before, err := s.standings(ctx)
	if err != nil {
		return nil, err
	}
	events := make(chan Event)
	go func() {
		defer close(events)
		s.reportAll(ctx, before, events)
	}()
	return events, nil
}

// standings notes how far each terminal's output has come.
func (s *Service) standings(ctx context.Context) ([]capture.Status, error) {
	records, err := s.registry.List()
	records = slices.DeleteFunc(records, func(record capture.Record) bool { return !s.scope.Sees(record) })
	statuses := make([]capture.Status, len(records))
	for i, record := range records {
		statuses[i].Record = record
		if record.State != capture.Running {
			continue
		}
		if status, err := s.registry.Terminal(record).Status(ctx); err == nil {
			statuses[i] = status
		}
	}
	return statuses, err
}

func (s *Service) reportAll(ctx context.Context, before []capture.Status, events chan<- Event) {
	var reporters sync.WaitGroup
	defer reporters.Wait()
	report := func(status capture.Status, isNew bool) {
		r := &reporter{events: events, terminal: s.registry.Terminal(status.Record), seen: status}
		reporters.Go(func() { r.run(ctx, isNew) })
	}
	known := map[string]bool{}
	for _, status := range before {
		if known[status.ID] = true; status.State == capture.Running {
			report(status, false)
		}
	}
	for statuses := range s.roster.Watch(ctx) {
		for _, status := range statuses {
			if !known[status.ID] && s.scope.Sees(status.Record) {
				known[status.ID] = true
				report(capture.Status{Record: status.Record}, true)
			}
		}
	}
}

// reporter sends one terminal's events to one reader.
type reporter struct {
	events   chan<- Event
	terminal *capture.Terminal
	seen     capture.Status // as of the last output sent
	partial  []byte         // the start of a character
}

func (r *reporter) run(ctx context.Context, isNew bool) {
	if isNew {
		r.send(ctx, "terminal_created", nil)
	}
	for ctx.Err() == nil {
		raw, status, err := r.terminal.Raw(ctx, r.seen.Output)
		if ended, ok := errors.AsType[*capture.EndedError](err); ok {
			r.send(ctx, "output", r.lastWords(ctx))
			r.send(ctx, "exit", nil)
			if ended.Record.State == capture.Closed {
				r.send(ctx, "terminal_killed", nil)
			}
			return
		} else if _, gone := errors.AsType[*capture.NotFoundError](err); gone {
			r.send(ctx, "exit", nil)
			return
		} else if err != nil {
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
			continue
		}
		r.seen = status
		r.seen.Output = raw.Next
		r.send(ctx, "output", r.wholeCharacters(raw.Data))
		_, _ = r.terminal.Watch(ctx, r.seen, true, time.Minute) // Raw meets the same error
	}
}

func (r *reporter) send(ctx context.Context, kind string, data []byte) {
	if kind == "output" && len(data) == 0 {
		return
	}
	select {
	case r.events <- Event{kind, r.terminal.ID, string(data)}:
	case <-ctx.Done():
	}
}

// wholeCharacters holds back a character that the next read will finish, as JSON cannot carry half of one.
func (r *reporter) wholeCharacters(data []byte) []byte {
	data = append(r.partial, data...)
	r.partial = nil
	for cut := len(data) - 1; cut >= max(len(data)-utf8.UTFMax, 0); cut-- {
		if utf8.RuneStart(data[cut]) && !utf8.FullRune(data[cut:]) {
			r.partial = bytes.Clone(data[cut:])
			return data[:cut]
		}
	}
	return data
}

// lastWords returns, as plain text, what the terminal printed after our last read: its raw output ended with it.
func (r *reporter) lastWords(ctx context.Context) (text []byte) {
	transcript, _, err := r.terminal.Transcript(ctx, 0)
	if err != nil {
		return nil
	}
	_ = transcript.Scan(max(r.seen.Line, transcript.End()-replayedLines), capture.AllLines, func(number int64, line []byte) bool {
		if number == r.seen.Line {
			_, line, _ = bytes.Cut(line, []byte(r.seen.BeforeCursor))
		}
		text = append(append(text, line...), "\r\n"...)
		return true
	})
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	return text
}
