package window

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/porthole-mcp/porthole/platform"
)

// launchFiles are what a driver's command refers to.
type launchFiles struct {
	lock          io.Closer
	scratch       string
	mayBeRunLater bool
}

// writeFiles writes the script and the profile, if the driver uses them, and adds their paths to w.
func (o *opening) writeFiles(ctx context.Context, d driver, w *words) (files *launchFiles, err error) {
	files = new(launchFiles)
	dir := o.terminal.Dir()
	switch {
	case d.uses("{profile}"):
		// Terminal.app adds each profile that differs to the user's list, so all windows share one.
		dir = o.home
		if files.lock, err = platform.Lock(ctx, filepath.Join(dir, "window.lock")); err != nil {
			return files, err
		}
	case !d.uses("{script}"):
		return files, nil
	}
	if !isPlain(dir) {
		if dir, err = os.MkdirTemp("/tmp", "porthole-"); err != nil {
			return files, err
		}
		files.scratch = dir
	}
	w.script = filepath.Join(dir, "porthole.command")
	if err = platform.WriteAtomic(w.script, []byte(shellScript(w.relay))); err == nil {
		err = os.Chmod(w.script, 0o700)
	}
	if err == nil && d.uses("{profile}") {
		w.profile = filepath.Join(dir, "Porthole.terminal")
		err = platform.WriteAtomic(w.profile, []byte(terminalProfile(w.script)))
	}
	return files, err
}

// release keeps a scratch folder that a slow window may still look in: were it gone, another user
// could put a script there.
func (f *launchFiles) release() {
	if f.lock != nil {
		f.lock.Close()
	}
	if f.scratch != "" && !f.mayBeRunLater {
		_ = os.RemoveAll(f.scratch)
	}
}
