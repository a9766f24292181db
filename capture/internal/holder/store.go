package holder

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/shell"
	"github.com/porthole-mcp/porthole/capture/internal/track"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
	"github.com/porthole-mcp/porthole/platform"
)

const (
	checkpointDelay = 200 * time.Millisecond
	// recordInterval spares a write when only the time of the last activity has changed.
	recordInterval  = 2 * time.Second
	maxCommandsFile = 4 << 20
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
		running := h.record.State == wire.Running
		s.scheduled = false
		h.mu.Unlock()
		if running {
			h.checkpoint()
		}
	})
}

// checkpoint brings the files up to date; the caller does not hold the lock.
func (h *holder) checkpoint() {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.mu.Lock()
	s, record := &h.store, h.status("").Record
	flooded := s.output < ringSize && h.output >= ringSize
	saveText := s.output != h.output || s.events != h.events || s.err != nil
	saveRecord := s.events != h.events || time.Since(s.recordWritten) > recordInterval
	commands := s.unsaved
	if s.output, s.events, s.unsaved = h.output, h.events, nil; saveRecord {
		s.recordWritten = time.Now()
	}
	h.mu.Unlock()

	if flooded {
		debug.SetGCPercent(floodGCPercent)
	}
	var err error
	if saveText {
		err = errors.Join(h.history.Checkpoint(func() []byte { return h.term.AppendText(nil) }), h.saveCommands(commands))
	}
	if saveRecord {
		err = errors.Join(err, h.writeRecord(record))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	s.err = err
}

func (h *holder) writeRecord(record wire.Record) error {
	if h.spec.HistoryBytes == 0 {
		record.Current, record.Last = nil, nil
	}
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	path := filepath.Join(h.spec.Dir, wire.RecordFile)
	if record.State != wire.Running {
		return platform.WriteFinal(path, data)
	}
	return platform.WriteAtomic(path, data)
}

// remember takes a command that has ended. With history off, even its file must go.
func (h *holder) remember(command wire.Command) {
	if h.spec.HistoryBytes > 0 {
		h.store.unsaved = append(h.store.unsaved, command)
		return
	}
	h.typist.add(stroke{before: func() bool { h.removeScratch(); return true }})
}

func (h *holder) saveCommands(commands []wire.Command) error {
	var lines []byte
	for _, command := range commands {
		command.Partial, command.Overdrawn = "", ""
		line, err := json.Marshal(command)
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	if len(lines) == 0 {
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

// writeScratch writes a file for the shell to read, and tells the tracker if it cannot.
func (h *holder) writeScratch(name string, data []byte) bool {
	err := os.WriteFile(filepath.Join(h.spec.Dir, name), data, 0o600)
	if err != nil && len(data) > 0 {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.step(track.WriteFailed(err.Error()))
	}
	return err == nil
}

func (h *holder) removeScratch() { _ = os.Remove(filepath.Join(h.spec.Dir, shell.CommandFile)) }
