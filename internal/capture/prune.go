package capture

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/internal/capture/wire"
)

// Limits on what is kept of terminals that have ended.
const (
	maxEndedBytes = 2 << 30
	maxEnded      = 200
)

func outlived(record wire.Record) bool {
	timeout := time.Duration(record.TimeoutMS) * time.Millisecond
	return record.State == wire.Expired || timeout > 0 && time.Since(record.LastActivity) > timeout
}

func (r *Registry) remove(id string) { _ = os.RemoveAll(filepath.Join(r.dir, id)) }

// prune removes the oldest of the ended terminals until the rest fit.
func (r *Registry) prune(records []wire.Record, maxBytes int64) {
	ended := slices.DeleteFunc(slices.Clone(records), func(record wire.Record) bool { return record.State == wire.Running })
	slices.SortFunc(ended, func(a, b wire.Record) int { return b.LastActivity.Compare(a.LastActivity) })
	var total int64
	for i, record := range ended {
		if total += dirSize(filepath.Join(r.dir, record.ID)); total > maxBytes || i >= maxEnded {
			r.remove(record.ID)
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
