package capture

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/porthole-mcp/porthole/capture/activity"
)

const (
	// A terminal is probed no more often than this, whatever happens in it.
	probeGap = 100 * time.Millisecond
	// Opening a port or starting to read makes no event, so a quiet terminal gets a look now and then.
	// One at its prompt too: a job in the background may be about to listen.
	probeWhileQuiet = 2 * time.Second
	// Scans also let ended terminals expire. They are frequent only if the system refuses a watch.
	scanWatched = time.Minute
	scanBlind   = time.Second
	scanGap     = 20 * time.Millisecond
)

// rosterWatcher turns changes in the registry's folder and in each running terminal into listings.
type rosterWatcher struct {
	registry *Registry
	files    *fsnotify.Watcher // nil if the system has none to spare
	blind    bool

	records  []Record
	err      error
	running  map[string]Status // of those that are followed
	statuses chan Status
}

func watchRegistry(ctx context.Context, registry *Registry, publish func(listing)) {
	w := &rosterWatcher{registry: registry, running: map[string]Status{}, statuses: make(chan Status)}
	var changes <-chan fsnotify.Event
	var failures <-chan error
	if files, err := fsnotify.NewWatcher(); err == nil {
		defer files.Close()
		w.files, changes, failures = files, files.Events, files.Errors
	}
	nextScan, scanDue := time.NewTimer(0), true
	defer nextScan.Stop()
	scanSoon := func() {
		if !scanDue {
			nextScan.Reset(scanGap)
			scanDue = true
		}
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-changes:
			scanSoon()
		case <-failures:
			scanSoon()
		case <-nextScan.C:
			nextScan.Reset(w.scan(ctx))
			scanDue = false
			publish(w.listing())
		case status := <-w.statuses:
			if w.running[status.ID] = status; status.State == Running {
				publish(w.listing())
			} else {
				delete(w.running, status.ID)
				scanSoon()
			}
		}
	}
}

// scan reads the registry, follows the terminals that are new, and returns when to scan again.
func (w *rosterWatcher) scan(ctx context.Context) time.Duration {
	w.watchFolders()
	records, err := w.registry.List()
	if err != nil {
		w.err = err
		return scanBlind
	}
	w.records, w.err = records, nil
	for _, record := range records {
		if _, followed := w.running[record.ID]; record.State == Running && !followed {
			w.running[record.ID] = Status{Record: record}
			go followStatus(ctx, w.registry.Terminal(record), w.statuses)
			if w.files != nil {
				_ = w.files.Remove(filepath.Join(w.registry.Dir(), record.ID))
			}
		}
	}
	if w.blind {
		return scanBlind
	}
	return scanWatched
}

// watchFolders watches the registry and the terminals that have no holder to ask: a new one's record
// comes after its folder, and an ended one's changes when it is closed.
func (w *rosterWatcher) watchFolders() {
	dir := w.registry.Dir()
	if w.blind = w.files == nil || w.files.Add(dir) != nil; w.blind {
		return
	}
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		if _, followed := w.running[folder.Name()]; folder.IsDir() && !followed && w.files.Add(filepath.Join(dir, folder.Name())) != nil {
			w.blind = true
		}
	}
}

func (w *rosterWatcher) listing() listing {
	l := listing{statuses: make([]Status, 0, len(w.records)), err: w.err}
	for _, record := range w.records {
		status, followed := w.running[record.ID]
		if !followed || record.State != Running {
			status = Status{Record: record}
		}
		l.statuses = append(l.statuses, status)
	}
	return l
}

// followStatus reports a terminal's status as it changes. Its last report is one that is not Running.
func followStatus(ctx context.Context, terminal *Terminal, statuses chan<- Status) {
	for {
		status, err := terminal.Probe(ctx, true)
		if err != nil {
			pause(ctx, scanBlind) // the scan that follows tries again
			status = Status{Record: Record{ID: terminal.ID}}
		}
		select {
		case statuses <- status:
		case <-ctx.Done():
			return
		}
		if status.State != Running {
			return
		}
		pause(ctx, probeGap)
		awaitChange(ctx, terminal, status)
	}
}

// awaitChange returns when another probe is due. That probe also meets any error that this does.
func awaitChange(ctx context.Context, terminal *Terminal, seen Status) {
	if seen.QuietMS < activity.QuietAtMost.Milliseconds() {
		// Output is flowing or has only just stopped: more of it says nothing new.
		_, _ = terminal.Watch(ctx, seen, false, activity.QuietAtMost/2)
		return
	}
	_, _ = terminal.Watch(ctx, seen, true, probeWhileQuiet)
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
