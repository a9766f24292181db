package platform

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/porthole-mcp/porthole/internal/testkit"
)

func TestPrivateDirAdmitsOnlyThisUserOnWindows(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	for range 2 {
		if err := PrivateDir(dir); err != nil {
			t.Fatal(err)
		}
	}
	put(t, filepath.Join(dir, "file"), "still writable")
	testkit.RealWindows(t, "maps access rights to Unix modes")
	user, _ := currentUser()
	rights, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || !admitsOnly(rights, user) {
		t.Errorf("rights are %v, %v", rights, err)
	}
}

func TestLockOnALongPath(t *testing.T) {
	path := put(t, filepath.Join(t.TempDir(), strings.Repeat("long", 40), strings.Repeat("path", 40), "lock"), "")
	lock, err := tryLock(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := tryLock(path); !errors.Is(err, errLocked) {
		t.Errorf("a second lock gave %v", err)
	}
	if locked, err := IsLocked(path); !locked || err != nil {
		t.Errorf("while held: %v, %v", locked, err)
	}
	lock.Close()
	for _, free := range []string{path, path + "-missing", path + `-missing\lock`} {
		if locked, err := IsLocked(free); locked || err != nil {
			t.Errorf("%s: %v, %v", free, locked, err)
		}
	}
}

func TestReplaceOutlastsAReader(t *testing.T) {
	path := put(t, filepath.Join(t.TempDir(), "record"), "old")
	reader, err := OpenShared(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if testkit.UnderWine() { // like FAT, it has no POSIX rename
		time.AfterFunc(50*time.Millisecond, func() { reader.Close() })
	}
	if err := WriteAtomic(path, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if data, _ := ReadShared(path); string(data) != "new" {
		t.Errorf("got %q", data)
	}
}

func TestAScannerOnlyDelaysAWrite(t *testing.T) {
	for _, held := range []string{"record", "record.new"} {
		dir := t.TempDir()
		path := put(t, filepath.Join(dir, "record"), "old")
		name, _ := windows.UTF16PtrFromString(put(t, filepath.Join(dir, held), "old"))
		scanner, err := windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_READ, nil, windows.OPEN_EXISTING, 0, 0)
		if err != nil {
			t.Fatal(err)
		}
		if os.WriteFile(filepath.Join(dir, held), nil, 0o600) == nil {
			t.Fatal("the scanner holds nothing")
		}
		time.AfterFunc(100*time.Millisecond, func() { closeHandle(scanner) })
		err = WriteAtomic(path, []byte("new"))
		if data, _ := ReadShared(path); err != nil || string(data) != "new" {
			t.Errorf("with %s held: %q, %v", held, data, err)
		}
	}
}

func echoPipe(t *testing.T) (dir string, listener net.Listener, stopped chan error) {
	dir, stopped = t.TempDir(), make(chan error, 1)
	listener, err := Listen(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { Unlisten(listener, dir) })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				stopped <- err
				return
			}
			go func() {
				defer conn.Close()
				_, _ = io.Copy(conn, conn)
			}()
		}
	}()
	return dir, listener, stopped
}

func TestPipeServesManyClientsThatReadWhileTheyWrite(t *testing.T) {
	dir, _, _ := echoPipe(t)
	message := strings.Repeat("0123456789", 100_000)
	var clients sync.WaitGroup
	for i := range 20 {
		clients.Go(func() {
			conn, err := Dial(t.Context(), strings.ToUpper(dir))
			if err != nil {
				t.Error(err)
				return
			}
			defer conn.Close()
			if i%2 == 0 {
				return // leaving at once must not stop the listener
			}
			go func() { _, _ = io.WriteString(conn, message) }()
			got := make([]byte, len(message))
			if _, err := io.ReadFull(conn, got); err != nil || string(got) != message {
				t.Errorf("the echo differs: %v", err)
			}
		})
	}
	clients.Wait()
}

func TestPipeWaitsEnd(t *testing.T) {
	dir, listener, stopped := echoPipe(t)
	conn, err := Dial(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("past the deadline: %v", err)
	}
	_ = conn.SetReadDeadline(time.Time{})
	time.AfterFunc(10*time.Millisecond, func() { conn.Close() })
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
	Unlisten(listener, dir)
	if err := <-stopped; !errors.Is(err, net.ErrClosed) {
		t.Errorf("Accept gave %v", err)
	}
	if _, err := Dial(t.Context(), dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("Dial gave %v", err)
	}
}

func TestPipeKeepsWhatWasWrittenBeforeItClosed(t *testing.T) {
	dir := t.TempDir()
	listener, err := Listen(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer Unlisten(listener, dir)
	client, err := Dial(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(server, "goodbye")
	server.Close()
	if got, err := io.ReadAll(client); string(got) != "goodbye" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPipeAdmitsOnlyThisUser(t *testing.T) {
	pipe, err := createPipe(newPipeName(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer closeHandle(pipe)
	descriptor, err := windows.GetSecurityInfo(pipe, windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		t.Fatal(err)
	}
	user, _ := currentUser()
	if rights, _, _ := descriptor.DACL(); rights == nil || rights.AceCount != 1 || !allows(rights, user) {
		t.Errorf("rights are %v", descriptor)
	}
}

func allows(rights *windows.ACL, user *windows.SID) bool {
	var entry *windows.ACCESS_ALLOWED_ACE
	return windows.GetAce(rights, 0, &entry) == nil && (*windows.SID)(unsafe.Pointer(&entry.SidStart)).Equals(user)
}
