//go:build linux

package faults

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

var nobody = &syscall.Credential{Uid: 65534, Gid: 65534}

func connectAndExit(socket string) {
	_, err := net.Dial("unix", socket)
	fmt.Println("connect:", err)
	os.Exit(0)
}

// twoUsers returns one state folder as its owner sees it, and as another user does.
func twoUsers(t *testing.T) (owner, other *world) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as a second user")
	}
	owner = newWorld(t)
	other = new(*owner)
	other.program, other.user = owner.copyProgram(binary, "porthole"), nobody
	return owner, other
}

func TestAnotherUserCanNeitherConnectNorRead(t *testing.T) {
	owner, other := twoUsers(t)
	must(owner.try("", "sh", "-c", `umask 0; exec "$0" new --no-window private`, owner.program))
	record := owner.create("private")
	owner.porthole("run", "private", "seq -f 'n %.0f' 100")
	owner.awaitCheckpoint(record.ID, "n 100")
	other.refused([]string{"logs", record.ID}, "belongs to another user")

	tester, socket := owner.copyProgram(must(os.Executable()), "tester"), owner.file(record.ID, "socket")
	owner.expect(must(owner.try("", tester, "connect", socket)), "connect: <nil>")
	// The second time, the owner has opened the folders by mistake, and each file protects itself.
	for range 2 {
		other.expect(must(other.try("", tester, "connect", socket)), "permission denied")
		for _, path := range must(filepath.Glob(owner.file(record.ID, "*"))) {
			if output, err := other.try("", "cat", path); err == nil {
				t.Errorf("another user read %s: %.50q", path, output)
			}
		}
		for dir := filepath.Dir(socket); dir != owner.dir; dir = filepath.Dir(dir) {
			owner.check(os.Chmod(dir, 0o755))
		}
	}
}

func TestAFolderThatAnotherUserMadeIsRefused(t *testing.T) {
	for name, script := range map[string]string{
		"the home":       `mkdir -m 777 shared/state`,
		"a link":         `ln -s ../own shared/state`,
		"a folder in it": `mkdir -m 777 open/terminals`,
	} {
		t.Run(name, func(t *testing.T) {
			owner, other := twoUsers(t)
			must(owner.try("", "sh", "-c", "mkdir -m 777 shared open; mkdir own"))
			must(other.try("", "sh", "-c", script))
			if owner.home = filepath.Join(owner.dir, "shared", "state"); name == "a folder in it" {
				owner.home = filepath.Join(owner.dir, "open")
			}
			owner.refused([]string{"new"}, "belongs to another user", "set PORTHOLE_HOME")
		})
	}
}
