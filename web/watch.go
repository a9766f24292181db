package web

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/porthole-mcp/porthole/capture"
)

const (
	// A terminal is probed no more often than this, whatever happens in it.
	probeGap = 100 * time.Millisecond
	// Opening a port or starting to read makes no event, so a quiet terminal gets a look now and then.
	probeWhileRunning = 2 * time.Second
	probeAtPrompt     = 20 * time.Second
	// Scans also let ended terminals expire. They are frequent only if the system refuses a watch.
	scanWatched = time.Minute
	scanBlind   = time.Second
	scanGap     = 20 * time.Millisecond
)

// watcher turns changes in the registry's folder and in each running terminal into listings.
type watcher struct {
	registry *capture.Registry
	files    *fsnotify.Watcher // nil if the system has none to spare
	blind    bool

	records  []capture.Record
	problem  string
	running  map[string]capture.Status // of those that are followed
	statuses chan capture.Status
}

func watchRegistry(ctx context.Context, registry *capture.Registry, publish func(listing)) {
	w := &watcher{registry: registry, running: map[string]capture.Status{}, statuses: make(chan capture.Status)}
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
			if w.running[status.ID] = status; status.State == capture.Running {
				publish(w.listing())
			} else {
				delete(w.running, status.ID)
				scanSoon()
			}
		}
	}
}

// scan reads the registry, follows the terminals that are new, and returns when to scan again.
func (w *watcher) scan(ctx context.Context) time.Duration {
	w.watchFolders()
	records, err := w.registry.List()
	if err != nil {
		w.problem = err.Error()
		return scanBlind
	}
	w.records, w.problem = records, ""
	for _, record := range records {
		if _, followed := w.running[record.ID]; record.State == capture.Running && !followed {
			w.running[record.ID] = capture.Status{Record: record}
			go follow(ctx, w.registry.Terminal(record), w.statuses)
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
func (w *watcher) watchFolders() {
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

func (w *watcher) listing() listing {
	l := listing{entries: make([]entry, 0, len(w.records)), problem: w.problem}
	for _, record := range w.records {
		status, followed := w.running[record.ID]
		if !followed || record.State != capture.Running {
			status = capture.Status{Record: record}
		}
		l.entries = append(l.entries, entryOf(status))
	}
	return l
}

// follow reports a terminal's status as it changes. Its last report is one that is not Running.
func follow(ctx context.Context, terminal *capture.Terminal, statuses chan<- capture.Status) {
	for {
		status, err := terminal.Probe(ctx, true)
		if err != nil {
			sleep(ctx, scanBlind) // the scan that follows tries again
			status = capture.Status{Record: capture.Record{ID: terminal.ID}}
		}
		select {
		case statuses <- status:
		case <-ctx.Done():
			return
		}
		if status.State != capture.Running {
			return
		}
		sleep(ctx, probeGap)
		awaitChange(ctx, terminal, status)
	}
}

// awaitChange returns when another probe is due. That probe also meets any error that this does.
func awaitChange(ctx context.Context, terminal *capture.Terminal, seen capture.Status) {
	if seen.QuietMS < capture.QuietAtMost.Milliseconds() {
		// Output is flowing or has only just stopped: more of it says nothing new.
		_, _ = terminal.Watch(ctx, seen, false, capture.QuietAtMost/2)
		return
	}
	patience := probeWhileRunning
	if seen.Phase == capture.PhasePrompt {
		patience = probeAtPrompt
	}
	_, _ = terminal.Watch(ctx, seen, true, patience)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
