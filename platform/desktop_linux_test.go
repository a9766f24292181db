package platform

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestServiceManagerIsAskedOnlyWithABus(t *testing.T) {
	dir := t.TempDir()
	const systemctl = "#!/bin/sh\n[ \"$*\" = '--user show-environment' ] && printf '%s\\n' DISPLAY=:3 \"ODD=\\$'a b'\" \"SEEN=$XDG_RUNTIME_DIR\"\n"
	if err := os.WriteFile(filepath.Join(dir, "systemctl"), []byte(systemctl), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	if env := askServiceManager(dir); env != nil {
		t.Errorf("without a bus: %v", env)
	}
	if err := os.WriteFile(filepath.Join(dir, "bus"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if env := askServiceManager(dir); !slices.Equal(env, Env{"DISPLAY=:3", "SEEN=" + dir}) {
		t.Errorf("with a bus: %v", env)
	}
}
