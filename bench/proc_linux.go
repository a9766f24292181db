package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/settings"
)

// holders returns the processes that own the rig's running terminals.
func (r *rig) holders() (pids []int) {
	for _, record := range must(must(capture.Open(settings.Settings{Home: r.path("home")})).List()) {
		if record.State == capture.Running {
			pids = append(pids, record.HolderPID)
		}
	}
	return pids
}

func (r *rig) tmuxServer() int {
	return must(strconv.Atoi(strings.TrimSpace(r.tmux("display", "-p", "#{pid}"))))
}

func firstField(text string) string { return strings.Fields(text)[0] }

func readText(path string) string { return string(must(os.ReadFile(path))) }

// pss sums the processes' proportional memory, in MiB. It counts their share of the program's file.
func pss(pids []int) float64 { return memory(pids, "Pss") }

func private(pids []int) string {
	return fmt.Sprintf("%.2f MiB private", memory(pids, "Anonymous")/float64(len(pids)))
}

func memory(pids []int, field string) (sum float64) {
	for _, pid := range pids {
		_, kib, _ := strings.Cut(readText(fmt.Sprintf("/proc/%d/smaps_rollup", pid)), "\n"+field+":")
		sum += must(strconv.ParseFloat(firstField(kib), 64)) / 1024
	}
	return sum
}

// cpuTime sums the time for which the processes' threads have run, to the nanosecond.
func cpuTime(pids []int) (sum time.Duration) {
	for _, pid := range pids {
		threads := must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid)))
		require(len(threads) > 0, "process %d has ended, or this kernel has no schedstat", pid)
		for _, path := range threads {
			sum += time.Duration(must(strconv.ParseInt(firstField(readText(path)), 10, 64)))
		}
	}
	return sum
}

func hasEnded(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err != nil || strings.Contains(string(stat), ") Z ")
}

func loadAverage() string { return firstField(readText("/proc/loadavg")) }
