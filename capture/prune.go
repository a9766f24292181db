package capture

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

// Limits on what is kept of terminals that have ended.
const (
	maxEndedBytes = 2 << 30
	maxEnded      = 200
)

// lostFile is as old as the discovery that its terminal is lost.
const lostFile = "lost"

func outlived(record wire.Record, dir string) bool {
	timeout, ended := time.Duration(record.TimeoutMS)*time.Millisecond, record.LastActivity
	if record.State == wire.Lost {
		ended = foundLost(dir)
	}
	return record.State == wire.Expired || timeout > 0 && time.Since(ended) > timeout
}

// foundLost stands in for the end of a terminal, which may have been in use long after its last output.
func foundLost(dir string) time.Time {
	path := filepath.Join(dir, lostFile)
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	_ = os.WriteFile(path, nil, 0o600)
	return time.Now()
}

// hasProcesses reports whether an ended terminal is needed, to end what it has left running.
func (r *Registry) hasProcesses(record wire.Record) bool {
	return (record.State == wire.Exited || record.State == wire.Lost) && (record.Survivors > 0 || r.strays.of(record.ID) > 0)
}

func (r *Registry) remove(id string) { _ = os.RemoveAll(filepath.Join(r.dir, id)) }

// prune removes the oldest of the ended terminals until the rest fit.
func (r *Registry) prune(records []wire.Record, maxBytes int64) {
	ended := slices.DeleteFunc(slices.Clone(records), func(record wire.Record) bool { return record.State == wire.Running })
	slices.SortFunc(ended, func(a, b wire.Record) int { return b.LastActivity.Compare(a.LastActivity) })
	var total int64
	for i, record := range ended {
		if total += dirSize(filepath.Join(r.dir, record.ID)); (total > maxBytes || i >= maxEnded) && !r.hasProcesses(record) {
			r.remove(record.ID)
		}
	}
	r.pruneAbandoned(records)
}

// pruneAbandoned removes the directories of terminals whose creator died before it could start them.
func (r *Registry) pruneAbandoned(records []wire.Record) {
	known := make(map[string]bool, len(records))
	for _, record := range records {
		known[record.ID] = true
	}
	entries, _ := os.ReadDir(r.dir)
	for _, entry := range entries {
		id := entry.Name()
		if known[id] || !isID(id) || !entry.IsDir() {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 10*startTimeout && !holds(filepath.Join(r.dir, id)) {
			r.remove(id)
		}
	}
}

func dirSize(dir string) (size int64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}
