package tools

import (
	"context"
	"fmt"
	"strings"
	"time"
)

func fixBugTool() Tool {
	return definePrefixed(Tool{
		Name: "fix_bug_with_codex", Title: "Fix Bug with Codex", Destructive: true, OpenWorld: true,
		Description: "Have the Codex CLI fix a bug and write a report in docs/. Takes minutes.",
	}, "Error executing Codex bug fix", func(s *Service, ctx context.Context, request FixBugRequest) (Result, error) {
		fix, err := s.FixBugWithCodex(ctx, request)
		return Result{Text: fix.text(milliseconds(request.Timeout, defaultCodexTimeout)), Structured: fix}, err
	})
}

func (f BugFix) text(timeout time.Duration) string {
	var text strings.Builder
	fmt.Fprintf(&text, "🤖 Codex Bug Fix Execution Completed\n\n- Terminal ID: %s\n- Working Directory: %s\n- Execution Time: %.2f seconds\n- Timeout: %g seconds",
		f.TerminalID, f.WorkingDir, float64(f.ExecutionTime)/1000, timeout.Seconds())
	if f.ExitCode != nil {
		fmt.Fprintf(&text, "\n- Exit Code: %d", *f.ExitCode)
	}
	text.WriteString(labelled("- Timed Out", either(f.TimedOut, "Yes", "")) + labelled("- Note", f.Note))
	if f.ReportExists {
		fmt.Fprintf(&text, "\n\nReport Location: %s\n\nReport Preview:\n%s", *f.ReportPath, *f.ReportPreview)
	} else {
		text.WriteString("\n\nFix Report Not Found!")
	}
	fmt.Fprintf(&text, "\n\nCodex Output (last %d lines):\n%s\n\nBug Description Document: %s", codexOutputLines, f.Output, f.DescriptionPath)
	return text.String()
}
