//go:build linux

package faults

import (
	"encoding/json"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/testkit"
)

func (w *world) killHolder(record capture.Record) {
	w.check(syscall.Kill(record.HolderPID, syscall.SIGKILL))
	w.awaitEnd(record.HolderPID)
	w.awaitEnd(record.PID)
}

func (w *world) awaitCheckpoint(id, text string) {
	testkit.Eventually(w, "the screen to reach the disk", func() bool {
		screen, _ := os.ReadFile(w.file(id, "screen.json"))
		return strings.Contains(string(screen), text)
	})
}

func TestAHolderKilledInAFloodLeavesAnUnbrokenHistory(t *testing.T) {
	w := newWorld(t)
	w.create("neighbour")
	rounds := scale(3, 50)
	for range rounds {
		record := w.create("flood")
		w.porthole("send", "flood", "seq -f 'n %.0f' 10000000")
		w.awaitCheckpoint(record.ID, `\nn `)
		moment()
		w.killHolder(record)

		text := strings.TrimSuffix(w.porthole("logs", "flood"), "\n")
		whole := text[:strings.LastIndexByte(text, '\n')] // the last line may be unfinished
		if last, err := countOn(0, whole); err != nil || last == 0 || w.info(record.ID).State != "lost" {
			t.Fatalf("lines up to %d, %v; state %q", last, err, w.info(record.ID).State)
		}
		w.refused([]string{"send", "flood", "x"}, "it was lost")
	}
	w.works("neighbour")
	w.figure("%d kills of a holder in a flood: history unbroken up to its end each time", rounds)
}

func TestARestartSignalsNoStranger(t *testing.T) {
	w := newWorld(t)
	stranger := w.command(t.Context(), "sleep", "300")
	stranger.SysProcAttr.Setsid = true
	w.check(stranger.Start())
	var lost []capture.Record
	for _, name := range []string{"first", "second"} {
		record := w.create(name)
		w.porthole("run", name, "seq -f 'n %.0f' 500")
		w.awaitCheckpoint(record.ID, "n 500")
		w.killHolder(record)
		// The socket and the lock file are still there, and the ids now belong to somebody else.
		must(os.Stat(w.file(record.ID, "socket")))
		record.PID, record.HolderPID = stranger.Process.Pid, stranger.Process.Pid
		w.check(os.WriteFile(w.file(record.ID, "record.json"), must(json.Marshal(record)), 0o600))
		lost = append(lost, record)
	}
	for _, record := range lost {
		w.expect(w.info(record.ID).State, "lost")
		w.expectCount(record.Name, 500)
		w.refused([]string{"keys", record.Name, "ctrl+c"}, "it was lost")
	}
	if w.create("first").ID == lost[0].ID {
		t.Error("the id was used again")
	}
	w.expectCount(lost[0].ID, 500)
	w.porthole("kill", "--signal", "KILL", "second")
	w.porthole("kill", "--all")
	w.expect(w.porthole("ls"), "No terminals")

	w.check(stranger.Process.Signal(syscall.SIGVTALRM)) // one that Porthole never sends
	if err := stranger.Wait(); stranger.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGVTALRM {
		t.Errorf("the stranger ended with %v", err)
	}
}

func TestAStoppedHolderDoesNotHoldUpTheOthers(t *testing.T) {
	w := newWorld(t)
	stopped := w.create("stopped")
	w.porthole("run", "stopped", "sleep 300 &") // or it may be at rest, and not be asked
	w.check(syscall.Kill(stopped.HolderPID, syscall.SIGSTOP))
	resume := func() { _ = syscall.Kill(stopped.HolderPID, syscall.SIGCONT) }
	defer resume()
	w.create("other")
	w.expect(w.info(stopped.ID).Note, "does not answer")
	resume()
	w.works("stopped")
}

func TestTheProgramCanBeReplacedOrDeleted(t *testing.T) {
	w := newWorld(t)
	w.program = w.copyProgram(binary, "porthole")
	w.create("old")
	w.porthole("run", "old", "kept=yes")
	server := w.startMCP()
	defer server.kill()
	createThroughServer := func(name string) {
		w.expect(must(server.call("terminal_create_or_get", map[string]any{"name": name})), `"created":true`)
		w.expect(must(server.call("terminal_run", map[string]any{"session_id": name, "command": "echo $((6*7))"})), "42\n[finished")
	}
	createThroughServer("before")

	w.check(os.Rename(w.copyProgram(binary, "download"), w.program))
	w.expect(w.porthole("run", "old", "echo $kept"), "yes")
	createThroughServer("after-replacing")

	w.check(os.Remove(w.program))
	createThroughServer("after-deleting")
	server.kill()
	w.program = binary
	for _, name := range []string{"old", "before", "after-replacing", "after-deleting"} {
		w.works(name)
	}
}
