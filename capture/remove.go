package capture

import (
	"fmt"
	"os"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

// Remove deletes all that is kept of a terminal that has ended.
func (t *Terminal) Remove() error {
	record, err := t.Record()
	if err != nil {
		return err
	}
	if record.State == wire.Running {
		return fmt.Errorf("terminal '%s' (%s) is running; close it first", t.Name, t.ID)
	}
	return os.RemoveAll(t.dir)
}
