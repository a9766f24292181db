package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/turn"
	"github.com/porthole-mcp/porthole/tools/internal/excerpt"
	"github.com/porthole-mcp/porthole/tools/internal/follow"
)

// SendInputRequest is a line for a terminal.
type SendInputRequest struct {
	SessionID string `json:"session_id"`
	Text      string `json:"text" desc:"Enter is added, unless the text has a control character such as \\u0003"`
	WaitMS    int    `json:"wait_ms,omitempty" desc:"Also wait this long at most, as terminal_wait" max:"86400000"`
}

// Sent confirms input.
type Sent struct {
	Success   bool   `json:"success"`
	SessionID string `json:"session_id"`
	SentText  string `json:"sent_text"`
	Message   string `json:"message"`
	Note      string `json:"note,omitempty"`
	// Outcome is what followed, with WaitMS.
	Outcome *Outcome `json:"-"`
}

// Answered is a Sent with the keys of its Outcome, as the tool, REST and the command line give it.
type Answered struct {
	Success   bool   `json:"success"`
	SessionID string `json:"session_id"`
	SentText  string `json:"sent_text"`
	Message   string `json:"message"`
	Note      string `json:"note,omitempty"`
	*Outcome
}

// Flat returns the form in which it goes out as JSON.
func (s Sent) Flat() Answered {
	return Answered{s.Success, s.SessionID, s.SentText, s.Message, s.Note, s.Outcome}
}

// refusal is a failure in terminal-mcp's form, which is an ordinary result.
type refusal struct {
	Success    bool   `json:"success"`
	SessionID  string `json:"session_id,omitempty"`
	Error      string `json:"error"`
	Suggestion string `json:"suggestion,omitempty"`
	ExitCode   *int   `json:"exit_code,omitempty"`
}

func notFound(ref, alternatives string) Result {
	return jsonResult(refusal{
		Error:      sentences(fmt.Sprintf("Session '%s' not found.", capture.Abbreviate(ref)), alternatives),
		Suggestion: "Use terminal_create_or_get to create a terminal, or terminal_list to see them all.",
	})
}

func sendInputTool() Tool {
	tool := Tool{
		Name:        "terminal_send_input",
		Description: "Type a line into a terminal, such as the answer to a program's question. For commands prefer terminal_run.",
		Destructive: true, OpenWorld: true,
	}
	return define(tool, func(s *Service, ctx context.Context, request SendInputRequest) Result {
		sent, err := s.SendInput(ctx, request)
		if err == nil {
			return jsonResult(sent.Flat())
		}
		if missing, ok := errors.AsType[*capture.NotFoundError](err); ok {
			return notFound(request.SessionID, missing.Alternatives())
		}
		failure := refusal{SessionID: capture.Abbreviate(request.SessionID), Error: "Failed to send input. " + err.Error()}
		if ended, ok := errors.AsType[*capture.EndedError](err); ok {
			if ended.Record.State == capture.Closed {
				return notFound(request.SessionID, "It was closed.")
			}
			failure.ExitCode = ended.Record.ExitCode
		}
		return jsonResult(failure)
	})
}

// SendInput types the text and Enter, and waits for what follows only with WaitMS. Empty text sends nothing.
func (s *Service) SendInput(ctx context.Context, request SendInputRequest) (Sent, error) {
	t, err := s.find(request.SessionID, request)
	if err != nil {
		return Sent{}, err
	}
	note, err := s.typeInto(ctx, t, lineKeys(ctx, t, request.Text))
	if request.Text == "" {
		note = "The text was empty, so nothing was typed. terminal_send_keys can press Enter alone."
	}
	sent := Sent{
		Success:   err == nil,
		SessionID: t.ID,
		SentText:  excerpt.Abbreviate(request.Text, defaultChars),
		Message:   fmt.Sprintf("Command sent to terminal '%s'", t.Name),
		Note:      note,
	}
	if err != nil || request.WaitMS == 0 {
		return sent, err
	}
	turn.Of(ctx).End()
	// A failure from here on must not pass for one to send.
	if out, err := s.Wait(ctx, WaitRequest{SessionID: t.ID, TimeoutMS: request.WaitMS}); err != nil {
		sent.Note = sentences(sent.Note, fmt.Sprintf("It was sent, and then the wait failed: %v.", err))
	} else {
		sent.Outcome, sent.Note = &out, sentences(sent.Note, out.Note)
	}
	return sent, nil
}

// lineKeys is the text and Enter, unless it is empty or has keys of its own.
func lineKeys(ctx context.Context, t *capture.Terminal, text string) string {
	keys := typedKeys(text, text != "" && !hasControl(text))
	if strings.Contains(text, "\t") && strings.TrimSpace(text) != "" && !hasControl(text) && takesPaste(ctx, t) {
		keys = capture.Paste(strings.TrimSuffix(keys, "\r")) + "\r" // a typed tab would ask for completion
	}
	return keys
}

func takesPaste(ctx context.Context, t *capture.Terminal) bool {
	status, err := t.Status(ctx)
	for deadline := time.Now().Add(10 * time.Second); err == nil && time.Now().Before(deadline); {
		if status.Phase != capture.PhaseStarting && !status.Unsettled {
			break
		}
		status, err = t.Watch(ctx, status, false, follow.LookPause)
	}
	return status.BracketedPaste || status.Phase == capture.PhasePrompt && status.Dialect == "bash"
}

// hasControl reports a control character other than a tab or a line end.
func hasControl(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0x7f })
}

// typedKeys turns line ends into Enter, and ends with one if asked.
func typedKeys(text string, enter bool) string {
	keys := strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\r"), "\n", "\r")
	if enter && !strings.HasSuffix(keys, "\r") {
		keys += "\r"
	}
	return keys
}

// typeInto presses the keys, and returns what the sender should know of their fate. A whole line that follows
// a question is its answer, and is dropped rather than left to the shell if the question has gone.
func (s *Service) typeInto(ctx context.Context, t *capture.Terminal, presses ...string) (note string, err error) {
	keys := strings.Join(presses, "")
	in := capture.Input{Line: len(presses) == 1 && isLine(keys)}
	for _, press := range presses {
		in.Keys = append(in.Keys, []byte(press))
	}
	if in.Line {
		in.For = s.placeIn(t).asker
	}
	typed, err := t.Type(ctx, in)
	if refused, ok := errors.AsType[*capture.RefusedError](err); ok && refused.Answered() {
		s.notePlace(t, func(p *place) { p.asker = 0 }) // the client has been told
	} else if ok && refused.Paused() {
		s.notePlace(t, func(p *place) { p.noteHeld(typed.Status) })
	}
	if err != nil || keys == "" {
		return "", err
	}
	s.notePlace(t, func(p *place) {
		p.noteInput(follow.EchoOf(typed.Status.Line, keys), typed.Command)
		p.told.Inputs = typed.Status.Inputs
	})
	switch waiting := typed.Status.Queued - len(keys); {
	case typed.Discarded > 0:
		note = fmt.Sprintf("Ctrl-C discarded %d bytes of earlier input that the program had not read.", typed.Discarded)
	case waiting > defaultChars:
		note = fmt.Sprintf("It is queued behind %d bytes that the program has not read yet.", waiting)
	case !typed.Status.Gated && typed.Status.Viewers > 0:
		note = "This terminal was started by an older version of Porthole, which cannot tell whether a person had begun a line."
	}
	return note, nil
}

// isLine reports text, which may be pasted, and Enter.
func isLine(keys string) bool {
	text, entered := strings.CutSuffix(keys, "\r")
	return entered && text != "" && (!hasControl(text) || strings.HasPrefix(text, "\x1b[200~"))
}
