//go:build unix

package configfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func replace(path, content string) error {
	file, err := Read(path)
	if err == nil {
		_, err = file.Replace([]byte(content), path+".bak")
	}
	return err
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestReplaceKeepsLinkOwnerAndMode(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("dotfiles/app", 0o755))
	must(t, os.WriteFile("dotfiles/real", []byte("one"), 0o600))
	must(t, os.Chmod("dotfiles/real", 0o664))
	must(t, os.Symlink("dotfiles/app", "app"))
	must(t, os.Symlink("../real", "app/config"))
	if os.Geteuid() == 0 {
		must(t, os.Chown("dotfiles/real", 1234, 4321))
	}
	labelled := unix.Setxattr("dotfiles/real", "user.label", []byte("x"), 0) == nil
	before, _ := os.Stat("app/config")

	must(t, replace("app/config", "two"))
	if now, _ := os.Stat("app/config"); os.SameFile(before, now) {
		t.Error("written in place, so not atomically")
	}
	must(t, replace("app/config", "three"))

	holds(t, "dotfiles/real", "three")
	holds(t, "app/config.bak", "one")
	holds(t, "app/config.bak.2", "two")
	for _, path := range []string{"app/config", "app/config.bak"} {
		after, _ := os.Stat(path)
		was, is := before.Sys().(*syscall.Stat_t), after.Sys().(*syscall.Stat_t)
		if after.Mode() != 0o664 || is.Uid != was.Uid || is.Gid != was.Gid {
			t.Errorf("%s: %v %d:%d", path, after.Mode(), is.Uid, is.Gid)
		}
	}
	if _, err := unix.Getxattr("dotfiles/real", "user.label", nil); labelled && err != nil {
		t.Errorf("extended attribute: %v", err)
	}
	if left, _ := filepath.Glob("dotfiles/.porthole*"); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestReplaceThroughDanglingAndHardLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("new/real", "config"))
	must(t, replace("config", "one"))
	holds(t, "new/real", "one")
	must(t, os.Link("new/real", "twin"))
	must(t, replace("config", "two"))
	holds(t, "twin", "two")
}

func TestReplaceYieldsToAnotherWriter(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("config", []byte("one"), 0o600))
	file, err := Read("config")
	must(t, err)
	must(t, os.WriteFile("config", []byte("theirs"), 0o600))
	if _, err := file.Replace([]byte("ours"), "config.bak"); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	holds(t, "config", "theirs")
}

func TestReplaceRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("locked", []byte("one"), 0o444))
	must(t, os.Mkdir("folder", 0o755))
	must(t, os.Symlink("loop", "loop"))
	for path, want := range map[string]string{"locked": "read-only", "folder": "not an ordinary file", "loop": "circle"} {
		if err := replace(path, "two"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
	holds(t, "locked", "one")
}
