package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/legacyread"
)

const (
	manyTokens = 8000
	manyBytes  = 1 << 20
)

// persistentTools are persistent-terminal-mcp's. Clients match their texts, so those keep its shapes.
func persistentTools() []Tool {
	return []Tool{
		createTerminalTool(), createTerminalBasicTool(), writeTerminalTool(), readTerminalTool(), waitForOutputTool(),
		terminalStatsTool(), listTerminalsTool(), killTerminalTool(), fixBugTool(),
	}
}

// definePrefixed is define for a tool whose failures start with fixed words.
func definePrefixed[Request any](tool Tool, prefix string, answer func(*Service, context.Context, Request) (Result, error)) Tool {
	return define(tool, func(s *Service, ctx context.Context, request Request) Result {
		result, err := answer(s, ctx, request)
		if err != nil {
			return Result{Text: prefix + ": " + err.Error(), IsError: true}
		}
		return result
	})
}

// labelled is a further line of a text, or nothing if the value is empty.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return "\n" + label + ": " + value
}

// confirmation is the structure of an answer that is one sentence.
type confirmation struct {
	Success    bool   `json:"success"`
	TerminalID string `json:"terminalId"`
	Message    string `json:"message"`
	Note       string `json:"note,omitempty"`
}

func confirm(format, ref, note string) Result {
	message := fmt.Sprintf(format, ref)
	return Result{Text: message + labelled("Note", note), Structured: confirmation{true, ref, message, note}}
}

func (s *Service) answerCreate(ctx context.Context, request CreateTerminalRequest, headline string) (Result, error) {
	t, err := s.CreateTerminal(ctx, request)
	text := fmt.Sprintf("%s\n\nTerminal ID: %s\nPID: %d\nShell: %s\nWorking Directory: %s\nStatus: %s", headline, t.TerminalID, t.PID, t.Shell, t.Cwd, t.Status)
	return Result{Text: text + labelled("Name", t.Name) + labelled("Window", t.Window) + labelled("Note", t.Note), Structured: t}, err
}

func createTerminalTool() Tool {
	return definePrefixed(Tool{
		Name: "create_terminal", Title: "Create Terminal", OpenWorld: true,
		Description: "Start a terminal that outlives this session, with no window unless asked.",
	}, "Error creating terminal", func(s *Service, ctx context.Context, request CreateTerminalRequest) (Result, error) {
		return s.answerCreate(ctx, request, "Terminal created successfully!")
	})
}

func createTerminalBasicTool() Tool {
	type request struct {
		Shell string `json:"shell,omitempty" desc:"Default: the user's"`
		Cwd   string `json:"cwd,omitempty" desc:"Default: the server's"`
	}
	return definePrefixed(Tool{
		Name: "create_terminal_basic", Title: "Create Terminal (Basic)", OpenWorld: true,
		Description: "create_terminal with fewer arguments.",
	}, "Error creating terminal", func(s *Service, ctx context.Context, r request) (Result, error) {
		return s.answerCreate(ctx, CreateTerminalRequest{Shell: r.Shell, Cwd: r.Cwd}, "Terminal created successfully via basic workflow!")
	})
}

func writeTerminalTool() Tool {
	return definePrefixed(Tool{
		Name: "write_terminal", Title: "Write to Terminal", Destructive: true, OpenWorld: true,
		Description: `Type a command or keys (\u0003 is Ctrl-C) and return at once.`,
	}, "Error writing to terminal", func(s *Service, ctx context.Context, request WriteTerminalRequest) (Result, error) {
		note, err := s.WriteTerminal(ctx, request)
		format := "Input sent to terminal %s successfully."
		if request.SendEnter {
			format += " (Enter forced)"
		}
		return confirm(format, request.TerminalID, note), err
	})
}

func readTerminalTool() Tool {
	return definePrefixed(Tool{
		Name: "read_terminal", Title: "Read Terminal Output", ReadOnly: true, Idempotent: true,
		Description: "Read a terminal's output and status. Pass the cursor back as since to get only what is new.",
	}, "Error reading from terminal", func(s *Service, ctx context.Context, request ReadTerminalRequest) (Result, error) {
		request.MaxChars = cmp.Or(request.MaxChars, s.settings.ReadMaxChars)
		read, err := s.ReadTerminal(ctx, request)
		return Result{Text: read.text(request), Structured: read}, err
	})
}

func (r TerminalRead) text(request ReadTerminalRequest) string {
	var text strings.Builder
	chars, filtered := legacyread.CountChars([]byte(r.Output)), cmp.Or(request.Mode, legacyread.ModeFull) != legacyread.ModeFull
	fmt.Fprintf(&text, "Terminal Output (%s):\n\n%s\n\n--- End of Output ---\nTotal Lines: %d\nHas More: %t\nNext Read Cursor: %d\nReturned Chars: %d\nOriginal Chars: %d",
		r.TerminalID, r.Output, r.TotalLines, r.HasMore, r.Cursor, chars, r.originalChars)
	if r.omitted > 0 && filtered || r.raw && r.Truncated {
		text.WriteString("\nTruncated: Yes")
	}
	if r.raw {
		text.WriteString("\nRaw Replay: Enabled (TUI-safe)\nANSI Cleanup: " + either(request.cleans(), "Enabled", "Disabled"))
		text.WriteString(labelled("Raw Mode Filter", either(filtered, request.Mode, "")))
		text.WriteString(labelled("Raw Lines Omitted", either(r.omitted > 0, fmt.Sprint(r.omitted), "")))
	}
	if r.CharsOmitted > 0 {
		fmt.Fprintf(&text, "\nContext Guard: Truncated to %d chars (omitted %d chars)\nHint: %s", chars, r.CharsOmitted, guardHint)
	}
	if stats := r.Stats; stats != nil {
		fmt.Fprintf(&text, "\n\nStatistics:\n- Total Bytes: %d\n- Estimated Tokens: %d\n- Lines Shown: %d", stats.TotalBytes, stats.EstimatedTokens, stats.LinesShown)
		text.WriteString(labelled("- Lines Omitted", either(r.omitted > 0, fmt.Sprint(r.omitted), "")))
	}
	text.WriteString(r.Status.text())
	if r.Note != "" {
		text.WriteString("\n\nNote: " + r.Note)
	}
	return text.String()
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func (s ReadStatus) text() string {
	text := fmt.Sprintf("\n\nStatus:\n- Running: %t\n- Prompt Visible: %t\n- Last Activity: %s", s.IsRunning, s.HasPrompt, s.LastActivity)
	if s.PromptLine != nil {
		text += labelled("- Prompt", *s.PromptLine)
	}
	if c := s.PendingCommand; c != nil {
		text += fmt.Sprintf("\n- Pending Command: %s (started %s)", c.Command, c.StartedAt)
	}
	if c := s.LastCommand; c != nil && c.CompletedAt != nil {
		text += fmt.Sprintf("\n- Last Command: %s (completed %s)", c.Command, *c.CompletedAt)
		if c.ExitCode != nil {
			text += fmt.Sprintf("\n- Last Exit Code: %d", *c.ExitCode)
		}
	}
	return text
}

func waitForOutputTool() Tool {
	return definePrefixed(Tool{
		Name: "wait_for_output", Title: "Wait for Output", ReadOnly: true,
		Description: "Wait until a terminal is quiet. Its command may still be running.",
	}, "Error waiting for output", func(s *Service, ctx context.Context, request WaitForOutputRequest) (Result, error) {
		stable, err := s.WaitForOutput(ctx, request)
		return confirm("Output for terminal %s has stabilized.", request.TerminalID, either(stable, "", "The time limit came first, so more output may follow.")), err
	})
}

func terminalStatsTool() Tool {
	type request struct {
		TerminalID string `json:"terminalId"`
	}
	return definePrefixed(Tool{
		Name: "get_terminal_stats", Title: "Get Terminal Statistics", ReadOnly: true, Idempotent: true,
		Description: "Measure a terminal's output in lines, bytes and tokens.",
	}, "Error getting terminal stats", func(s *Service, ctx context.Context, r request) (Result, error) {
		stats, err := s.TerminalStats(ctx, r.TerminalID)
		text := fmt.Sprintf("Terminal Statistics (%s):\n\nTotal Lines: %d\nTotal Bytes: %d\nEstimated Tokens: %d\nBuffer Size: %d lines\nOldest Line: %d\nNewest Line: %d\nStatus: %s\n",
			stats.TerminalID, stats.TotalLines, stats.TotalBytes, stats.EstimatedTokens, stats.BufferSize, stats.OldestLine, stats.NewestLine, either(stats.IsActive, "Active", "Inactive"))
		if stats.EstimatedTokens > manyTokens {
			text += "\nThe output is long: read it with mode head-tail or tail."
		}
		if stats.TotalBytes > manyBytes {
			text += "\nThe output is over 1 MiB: page through it with mode head and since."
		}
		return Result{Text: text, Structured: stats}, err
	})
}

func listTerminalsTool() Tool {
	return definePrefixed(Tool{
		Name: "list_terminals", Title: "List Terminals", ReadOnly: true, Idempotent: true,
		Description: "List this project's terminals.",
	}, "Error listing terminals", func(s *Service, ctx context.Context, request ListRequest) (Result, error) {
		all, err := s.ListTerminals(ctx, request.All)
		listed := infosInBudget(all)
		blocks := make([]string, len(listed))
		for i, t := range listed {
			blocks[i] = fmt.Sprintf("ID: %s\nPID: %d\nShell: %s\nWorking Directory: %s\nCreated: %s\nLast Activity: %s\nStatus: %s%s\n",
				t.ID, t.PID, t.Shell, t.Cwd, t.Created, t.LastActivity, t.Status, labelled("Name", either(t.Name == capture.DefaultName(t.ID), "", t.Name)))
		}
		text := fmt.Sprintf("Active Terminal Sessions (%d):\n\n%s", len(listed), strings.Join(blocks, "\n---\n"))
		omitted := len(all) - len(listed)
		if omitted > 0 {
			text += fmt.Sprintf("\nNote: %d more are left out; porthole ls shows them all.", omitted)
		}
		return Result{Text: either(len(all) == 0, "No active terminal sessions found.", text), Structured: struct {
			Terminals []TerminalInfo `json:"terminals"`
			Omitted   int            `json:"omitted,omitempty"`
		}{listed, omitted}}, err
	})
}

// infosInBudget keeps the last few terminals that have ended, and as many others as a reply holds.
func infosInBudget(all []TerminalInfo) []TerminalInfo {
	kept, ended, budget := []TerminalInfo{}, 0, maxOutput
	for _, info := range slices.Backward(all) {
		if info.Status == statusTerminated {
			if ended++; ended > endedForModels {
				continue
			}
		}
		encoded, _ := json.Marshal(info) // plain strings and numbers
		if budget -= len(encoded) + 1; budget >= 0 {
			kept = append(kept, info)
		}
	}
	slices.Reverse(kept)
	return kept
}

func killTerminalTool() Tool {
	type request struct {
		TerminalID string `json:"terminalId"`
		Signal     string `json:"signal,omitempty" desc:"Default SIGTERM, then force"`
	}
	return definePrefixed(Tool{
		Name: "kill_terminal", Title: "Kill Terminal", Destructive: true, Idempotent: true,
		Description: "End a terminal and every process in it.",
	}, "Error terminating terminal", func(s *Service, ctx context.Context, r request) (Result, error) {
		err := s.Close(ctx, CloseRequest{SessionID: r.TerminalID, Signal: r.Signal})
		return confirm("Terminal %s terminated successfully.", r.TerminalID, ""), goneIfClosed(r.TerminalID, err)
	})
}
