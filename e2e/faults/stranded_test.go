//go:build linux

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/testkit"
)

// startJob runs a program in the background that a hang-up does not end, and returns its process id.
func (w *world) startJob(terminal, prefix string) int {
	w.Helper()
	file := filepath.Join(w.dir, terminal+".pid")
	w.porthole("run", terminal, fmt.Sprintf(`%s sh -c 'trap "" HUP; echo $$ >%s; exec sleep 300' >/dev/null 2>&1 &`, prefix, file))
	var pid int
	testkit.Eventually(w, "the job to start", func() bool {
		text, _ := os.ReadFile(file)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	w.Cleanup(func() {
		if alive(pid) {
			w.Errorf("the job of %s has outlived the test", terminal)
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	return pid
}

func (w *world) awaitSurvivors(record capture.Record, state string, count int) {
	w.Helper()
	testkit.Eventually(w, fmt.Sprintf("%s to be listed as %s with %d processes", record.Name, state, count), func() bool {
		info := w.info(record.ID)
		return info.State == state && info.Survivors == count
	})
}

// outlastRetention returns once a terminal that ends now has been removed for its age.
func (w *world) outlastRetention() {
	marker := w.create("marker")
	w.porthole("send", "marker", "exit")
	testkit.Eventually(w, "an ended terminal to be removed", func() bool { return w.info(marker.ID).State == "" })
}

func TestAJobThatOutlivesItsShellStaysListedUntilItIsKilled(t *testing.T) {
	t.Parallel()
	for name, prefix := range map[string]string{"nohup": "nohup", "daemon": "setsid env -i"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "SESSION_TIMEOUT=3000")
			record := w.create(name)
			job := w.startJob(name, prefix)
			w.porthole("send", name, "exit")
			w.awaitSurvivors(record, "exited", 1)
			w.outlastRetention()
			if w.expect(w.info(record.ID).Note, "closing it ends them"); !alive(job) {
				t.Error("the job has ended with its shell")
			}
			if w.create(name).ID == record.ID {
				t.Error("the name is not free")
			}
			w.porthole("kill", "--all")
			w.awaitEnd(record.HolderPID)
			w.expect(w.porthole("ls"), "No terminals")
		})
	}
}

func TestAHolderGoesWithItsLastJob(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	record := w.create("main")
	job := w.startJob("main", "nohup")
	w.porthole("send", "main", "exit 3")
	w.awaitSurvivors(record, "exited", 1)
	w.check(syscall.Kill(job, syscall.SIGTERM))
	w.awaitEnd(record.HolderPID)
	if info := w.info(record.ID); info.Survivors != 0 || info.Note != "" || *info.LastExitCode != 3 {
		t.Errorf("%+v", info)
	}
}

func TestTheJobsOfALostTerminalCanStillBeKilled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "SESSION_TIMEOUT=3000")
	lost := w.create("lost")
	job := w.startJob("lost", "setsid")
	w.killHolder(lost)
	w.awaitSurvivors(lost, "lost", 1)
	w.outlastRetention()
	w.create("neighbour")
	other := w.startJob("neighbour", "setsid")
	if w.porthole("kill", "lost"); alive(job) || !alive(other) {
		t.Errorf("its job lives: %t; the neighbour's lives: %t", alive(job), alive(other))
	}
	w.porthole("kill", "neighbour")
}

func TestANameThatIsClosingGetsANewTerminal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.create("main")
	w.porthole("run", "main", "--wait-for", "^armed", `sh -c 'trap "touch closing" TERM; echo armed; while :; do sleep 0.1; done'`)
	closing := w.command(t.Context(), w.program, "kill", "main")
	w.check(closing.Start())
	testkit.Eventually(t, "the close to begin", func() bool { return w.has("closing") })
	if w.create("main").ID == old.ID || alive(old.PID) {
		t.Error("the name did not go to a new terminal after the old one's end")
	}
	w.check(closing.Wait())
	w.works("main")
}

func TestADeletedSocketOrRecordComesBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	record := w.create("main")
	w.porthole("run", "main", "kept=yes")
	for _, name := range []string{"socket", "record.json", "socket"} {
		w.check(os.Remove(w.file(record.ID, name)))
		testkit.Eventually(t, name+" to come back", func() bool {
			_, err := os.Stat(w.file(record.ID, name))
			return err == nil
		})
		w.expect(w.porthole("run", "main", "echo $kept"), "yes")
	}
}

func TestATerminalEndsWithItsFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	running, exited := w.create("running"), w.create("exited")
	jobs := []int{w.startJob("running", "setsid"), w.startJob("exited", "nohup")}
	w.porthole("send", "exited", "exit")
	w.awaitSurvivors(exited, "exited", 1)
	testkit.Eventually(t, "the folder to go", func() bool { return os.RemoveAll(w.home) == nil })
	for _, pid := range append(jobs, running.PID, running.HolderPID, exited.HolderPID) {
		w.awaitEnd(pid)
	}
	if w.has("state") {
		t.Error("the folder has come back")
	}
	w.create("running")
}
