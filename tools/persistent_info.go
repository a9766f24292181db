package tools

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/legacyread"
)

// measuredLines is how many of a terminal's last lines its statistics measure.
const measuredLines = 1000

// TerminalInfo describes a terminal. Times are ISO 8601 in UTC, with milliseconds.
type TerminalInfo struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	PID          int    `json:"pid"`
	Shell        string `json:"shell"`
	Cwd          string `json:"cwd"`
	Created      string `json:"created"`
	LastActivity string `json:"lastActivity"`
	Status       string `json:"status"`             // active or terminated
	ExitCode     *int   `json:"exitCode,omitempty"` // once it has exited
}

func terminalInfo(record capture.Record) TerminalInfo {
	info := TerminalInfo{
		ID: record.ID, Name: record.Name, PID: record.PID, Shell: record.Shell, Cwd: record.Cwd,
		Created: timestamp(record.Created), LastActivity: timestamp(record.LastActivity), Status: statusActive,
	}
	if record.State != capture.Running {
		info.Status, info.ExitCode = statusTerminated, record.ExitCode
	}
	return info
}

// TerminalInfo describes one terminal. One that was closed is not found.
func (s *Service) TerminalInfo(ctx context.Context, id string) (TerminalInfo, error) {
	t, err := s.registry.Find(id, s.scope)
	if err != nil {
		return TerminalInfo{}, err
	}
	status, err := t.Status(ctx)
	if err != nil {
		return TerminalInfo{}, err
	}
	if status.State == capture.Closed {
		return TerminalInfo{}, closedError{id}
	}
	return terminalInfo(status.Record), nil
}

// ListTerminals describes the project's terminals, or all, that have not been closed, oldest first.
func (s *Service) ListTerminals(ctx context.Context, all bool) ([]TerminalInfo, error) {
	statuses, err := s.statuses(ctx, all)
	infos := make([]TerminalInfo, len(statuses))
	for i, status := range statuses {
		infos[i] = terminalInfo(status.Record)
	}
	return infos, err
}

// TerminalStats is the size of a terminal's output. Lines are numbered from 0.
type TerminalStats struct {
	TerminalID      string `json:"terminalId"`
	TotalLines      int64  `json:"totalLines"`      // finished ones, kept or not
	TotalBytes      int64  `json:"totalBytes"`      // of the last 1000 lines
	EstimatedTokens int64  `json:"estimatedTokens"` // of the last 1000 lines
	BufferSize      int64  `json:"bufferSize"`      // the lines kept
	OldestLine      int64  `json:"oldestLine"`
	NewestLine      int64  `json:"newestLine"`
	IsActive        bool   `json:"isActive"`
}

// TerminalStats measures a terminal's output.
func (s *Service) TerminalStats(ctx context.Context, id string) (TerminalStats, error) {
	t, err := s.registry.Find(id, s.scope)
	if err != nil {
		return TerminalStats{}, err
	}
	transcript, status, err := t.Transcript(ctx, 0)
	if err != nil {
		return TerminalStats{}, err
	}
	first, end := transcript.First(), transcript.End()
	bytes, tokens, err := legacyread.Measure(transcript.Scan, end-measuredLines, end)
	return TerminalStats{
		TerminalID: t.ID, TotalLines: status.Line, TotalBytes: bytes, EstimatedTokens: tokens,
		BufferSize: end - first, OldestLine: first, NewestLine: max(end-1, first), IsActive: status.State == capture.Running,
	}, err
}

// ManagerStats sums up the terminals that a list shows.
type ManagerStats struct {
	ActiveSessions  int           `json:"activeSessions"`
	TotalSessions   int           `json:"totalSessions"`
	TotalBufferSize int64         `json:"totalBufferSize"` // the lines kept
	Config          ManagerConfig `json:"config"`
}

// ManagerConfig is the settings in force. Times are in milliseconds.
type ManagerConfig struct {
	MaxBufferSize       int    `json:"maxBufferSize"`
	SessionTimeout      int64  `json:"sessionTimeout"`
	DefaultShell        string `json:"defaultShell"`
	DefaultCols         int    `json:"defaultCols"`
	DefaultRows         int    `json:"defaultRows"`
	CompactAnimations   bool   `json:"compactAnimations"`
	AnimationThrottleMS int64  `json:"animationThrottleMs"`
}

// ManagerStats counts the terminals and their lines, and gives the settings.
func (s *Service) ManagerStats(ctx context.Context) (ManagerStats, error) {
	records, err := s.registry.List()
	records = slices.DeleteFunc(records, func(record capture.Record) bool { return record.State == capture.Closed || !s.scope.Sees(record) })
	stats := ManagerStats{TotalSessions: len(records), TotalBufferSize: s.keptLines(ctx, records), Config: ManagerConfig{
		MaxBufferSize: s.settings.MaxBufferLines, SessionTimeout: s.settings.SessionTimeout.Milliseconds(),
		DefaultShell: s.defaultShell(), DefaultCols: capture.DefaultCols, DefaultRows: capture.DefaultRows,
		CompactAnimations: s.settings.CompactAnimations, AnimationThrottleMS: s.settings.AnimationThrottle.Milliseconds(),
	}}
	for _, record := range records {
		if record.State == capture.Running {
			stats.ActiveSessions++
		}
	}
	return stats, err
}

// keptLines leaves out a terminal that does not answer.
func (s *Service) keptLines(ctx context.Context, records []capture.Record) int64 {
	var total atomic.Int64
	var looks errgroup.Group
	looks.SetLimit(listedAtATime)
	for _, record := range records {
		looks.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, listPatience)
			defer cancel()
			if transcript, _, err := s.registry.Terminal(record).Transcript(ctx, 0); err == nil {
				total.Add(transcript.End() - transcript.First())
			}
			return nil
		})
	}
	_ = looks.Wait()
	return total.Load()
}

func (s *Service) defaultShell() string {
	if path, err := capture.FindShell(s.settings.Shell, ""); err == nil {
		return path
	}
	return s.settings.Shell
}
