package holder

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/shell"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
	"github.com/porthole-mcp/porthole/platform"
)

const (
	checkpointDelay = 200 * time.Millisecond
	// recordInterval spares a write when only the time of the last activity has changed.
	recordInterval  = 2 * time.Second
	maxCommandsFile = 4 << 20
	// recentCommands is how many ended commands a client that was slow to look can still ask for.
	recentCommands = 16
	// restDelay is how long a terminal is quiet before its holder gives memory back.
	restDelay = time.Second
	// floodGCPercent keeps a busy terminal's heap small, as its bookkeeping is never given back: 0.5 MiB
	// less. A quiet terminal would lose as much to the extra collections.
	floodGCPercent = 25
)

type storeState struct {
	scheduled     bool
	timer, rest   *time.Timer
	output        int64 // at the last checkpoint
	events        int64 // at the last record
	recordWritten time.Time
	unsaved       []wire.Command
	recent        []wire.Command
	err           error
}

func (h *holder) scheduleCheckpoint() {
	s := &h.store
	if s.scheduled {
		return
	}
	s.scheduled = true
	if s.timer != nil {
		s.timer.Reset(checkpointDelay)
		s.rest.Reset(restDelay)
		return
	}
	s.rest = time.AfterFunc(restDelay, debug.FreeOSMemory)
	s.timer = time.AfterFunc(checkpointDelay, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		s.scheduled = false
		if h.record.State == wire.Running {
			h.checkpoint()
		}
	})
}

func (h *holder) checkpoint() {
	s := &h.store
	if s.output < ringSize && h.raw.total >= ringSize {
		debug.SetGCPercent(floodGCPercent)
	}
	var errs []error
	if s.output != h.raw.total || s.events != h.events || s.err != nil {
		s.output = h.raw.total
		errs = append(errs, h.history.Checkpoint(h.term.AppendText(nil)), h.saveCommands())
	}
	if s.events != h.events || time.Since(s.recordWritten) > recordInterval {
		errs = append(errs, h.writeRecord())
	}
	s.err = errors.Join(errs...)
}

func (h *holder) writeRecord() error {
	record := h.record
	if h.spec.HistoryBytes == 0 {
		record.Current, record.Last = nil, nil
	}
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	h.store.events, h.store.recordWritten = h.events, time.Now()
	path := filepath.Join(h.spec.Dir, wire.RecordFile)
	if record.State != wire.Running {
		return platform.WriteFinal(path, data)
	}
	return platform.WriteAtomic(path, data)
}

// remember takes a command that has ended.
func (h *holder) remember(command wire.Command) {
	s := &h.store
	s.recent = append(slices.Delete(s.recent, 0, max(len(s.recent)+1-recentCommands, 0)), command)
	if command.Refused {
		return
	}
	h.record.Last = &command
	if h.spec.HistoryBytes > 0 {
		s.unsaved = append(s.unsaved, command)
	}
}

func (h *holder) saveCommands() error {
	var lines []byte
	for _, command := range h.store.unsaved {
		command.Partial = ""
		line, err := json.Marshal(command)
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	if h.store.unsaved = nil; len(lines) == 0 {
		return nil
	}
	path := filepath.Join(h.spec.Dir, wire.CommandsFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxCommandsFile {
		_ = platform.Replace(path, filepath.Join(h.spec.Dir, wire.OldCommandsFile))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

func (h *holder) removeScratch() { _ = os.Remove(filepath.Join(h.spec.Dir, shell.CommandFile)) }
