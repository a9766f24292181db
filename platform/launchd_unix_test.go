//go:build unix

package platform

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWhatAClientDroppedComesBackFromLaunchd(t *testing.T) {
	root := t.TempDir()
	for name, script := range map[string]string{
		"bin/launchctl":   `[ "$*" = "getenv SSH_AUTH_SOCK" ] && echo /private/tmp/com.apple.launchd.x/Listeners`,
		"usr/bin/getconf": `[ "$*" = DARWIN_USER_TEMP_DIR ] && echo /var/folders/ab/T/`,
	} {
		path := filepath.Join(root, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for own, want := range map[string]Env{
		"HOME=/Users/a":  {"SSH_AUTH_SOCK=/private/tmp/com.apple.launchd.x/Listeners", "TMPDIR=/var/folders/ab/T/"},
		"SSH_AUTH_SOCK=": {"SSH_AUTH_SOCK=", "TMPDIR=/var/folders/ab/T/"},
	} {
		got := findDesktop(Env{own}, func() []Env { return nil }, func() Env { return askLaunchd(Env{own}, root) })
		if !slices.Equal(got, want) {
			t.Errorf("with %s: got %q", own, got)
		}
	}
}
