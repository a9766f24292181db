package holder

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

func storedCommands(dir string) (older, newer []byte) {
	older, _ = os.ReadFile(filepath.Join(dir, wire.OldCommandsFile))
	newer, _ = os.ReadFile(filepath.Join(dir, wire.CommandsFile))
	return older, newer
}

// On Windows, os.Open keeps a file from being renamed, as a virus scanner does.
func TestAFileThatIsHeldOpenLosesNoCommand(t *testing.T) {
	for name, heldFor := range map[string]time.Duration{"for a moment": 100 * time.Millisecond, "for good": time.Hour} {
		t.Run(name, func(t *testing.T) {
			dir, log := t.TempDir(), commandLog{}
			save := func(text string) {
				log.add([]wire.Command{{Text: text}})
				if err := log.save(dir); err != nil {
					t.Fatal(err)
				}
			}
			save("first" + strings.Repeat(" ", maxCommandsFile))
			scanner, err := os.Open(filepath.Join(dir, wire.CommandsFile))
			if err != nil {
				t.Fatal(err)
			}
			defer time.AfterFunc(heldFor, func() { scanner.Close() }).Stop()
			save("second")
			scanner.Close()
			save("third")
			older, newer := storedCommands(dir)
			if all := slices.Concat(older, newer); bytes.Count(all, []byte("\n")) != 3 || !bytes.Contains(older, []byte("first")) || !bytes.Contains(newer, []byte("third")) {
				t.Errorf("the old file has %d bytes, and the new one %.300q", len(older), newer)
			}
		})
	}
}

func TestTheNewestCommandsWaitForTheDisk(t *testing.T) {
	dir, log := filepath.Join(t.TempDir(), "later"), commandLog{}
	for _, text := range []string{"oldest", "middle", "newest"} {
		log.add([]wire.Command{{Text: text + strings.Repeat(" ", maxCommandsFile/3)}})
		if log.save(dir) == nil {
			t.Fatal("a save with no folder passed")
		}
	}
	if err := os.Mkdir(dir, 0o700); err != nil || log.save(dir) != nil {
		t.Fatal("the save failed again", err)
	}
	if _, saved := storedCommands(dir); bytes.Count(saved, []byte("\n")) != 2 || !bytes.Contains(saved, []byte("middle")) || !bytes.Contains(saved, []byte("newest")) {
		t.Errorf("saved %q", strings.Fields(string(saved)))
	}
}
