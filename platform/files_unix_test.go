//go:build unix

package platform

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func permissions(t *testing.T, path string) os.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	succeed(t, err)
	return info.Mode().Perm()
}

func TestPrivateDirShutsOthersOut(t *testing.T) {
	top := t.TempDir()
	fresh, open, link := filepath.Join(top, "a", "b"), filepath.Join(top, "open"), filepath.Join(top, "link")
	succeed(t, os.Mkdir(open, 0o700), os.Chmod(open, 0o777), os.Symlink(open, link), PrivateDir(fresh), PrivateDir(link))
	if permissions(t, fresh) != 0o700 || permissions(t, open) != 0o700 {
		t.Errorf("modes %v and %v", permissions(t, fresh), permissions(t, open))
	}
}

func TestPrivateDirLeavesASharedFolderAlone(t *testing.T) {
	shared := t.TempDir()
	succeed(t, os.Chmod(shared, 0o777|os.ModeSticky))
	if err := PrivateDir(shared); err == nil || permissions(t, shared) != 0o777 {
		t.Errorf("error %v, mode %v", err, permissions(t, shared))
	}
}

func TestALockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	expect := func(want bool) {
		t.Helper()
		if locked, err := IsLocked(path); locked != want || err != nil {
			t.Fatalf("IsLocked = %t, %v", locked, err)
		}
	}
	expect(false)
	first, err := tryLock(path)
	succeed(t, err)
	expect(true)
	if _, err := tryLock(path); !errors.Is(err, errLocked) {
		t.Errorf("a second tryLock gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Lock(cancelled, path); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Lock gave %v", err)
	}
	go first.Close()
	second, err := Lock(t.Context(), path)
	succeed(t, err, second.Close())
	expect(false)
}

func TestAReaderNeverSeesHalfAWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	contents := []string{strings.Repeat("a", 100_000), strings.Repeat("b", 50_000)}
	succeed(t, WriteAtomic(path, []byte(contents[0])))
	written := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < 200 && err == nil; i++ {
			err = WriteAtomic(path, []byte(contents[i%2]))
		}
		written <- err
	}()
	for len(written) == 0 && !t.Failed() {
		if data, err := ReadShared(path); string(data) != contents[0] && string(data) != contents[1] {
			t.Errorf("read %d bytes, %v", len(data), err)
		}
	}
	succeed(t, <-written)
}

func TestASocketWorksAtAnyDepth(t *testing.T) {
	for _, depth := range []int{1, 40} {
		dir := filepath.Join(t.TempDir(), strings.Repeat("a deep folder/", depth))
		succeed(t, PrivateDir(dir))
		listener, err := Listen(dir)
		succeed(t, err)
		client, err := Dial(t.Context(), dir)
		succeed(t, err)
		server, err := listener.Accept()
		succeed(t, err)
		_, err = io.WriteString(server, "hello")
		succeed(t, err, server.Close())
		if got, _ := io.ReadAll(client); string(got) != "hello" || permissions(t, filepath.Join(dir, socketName)) != 0o600 {
			t.Errorf("read %q from a socket with mode %v", got, permissions(t, filepath.Join(dir, socketName)))
		}
		client.Close()
		Unlisten(listener, dir)
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("left %v", left)
		}
	}
}

func TestLookPathNeverSearchesTheCurrentFolder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	succeed(t, os.WriteFile("tool", nil, 0o700), os.WriteFile("text", nil, 0o600), os.Mkdir("folder", 0o700))
	for _, c := range []struct {
		name, path string
		found      bool
	}{{"tool", "/none:" + dir, true}, {"./tool", "", true}, {"tool", ".::", false}, {"text", dir, false}, {"folder", dir, false}} {
		if path, found := LookPath(c.name, dir, Env{"PATH=" + c.path}); found != c.found || found && path != filepath.Join(dir, "tool") {
			t.Errorf("%s on %q: %q, %t", c.name, c.path, path, found)
		}
	}
}
