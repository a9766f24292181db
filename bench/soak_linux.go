package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// soakPace is the time between steps. Each of the 20 terminals gets one in turn.
	soakPace    = 500 * time.Millisecond
	soakSamples = 60
	// levelGrowth is how much more the last quarter of a soak may use than the quarter before it.
	levelGrowth = 1.05
)

// A gauge is something that must level off.
type gauge struct {
	name, unit string
	read       func() float64
	samples    []float64
}

// soak keeps 20 terminals in use for a long time, and fails if a result is wrong or a gauge goes on rising.
func soak(r *rig, span time.Duration) {
	// With these limits the history and the ended terminals reach their bounds in the first half.
	r.env = append(r.env, "PORTHOLE_HISTORY_MB=1", fmt.Sprint("SESSION_TIMEOUT=", max(span/12, time.Minute).Milliseconds()))
	s := newSite(r)
	gauges := s.gauges()
	pace, start, steps, wrong := time.NewTicker(soakPace), time.Now(), 0, 0
	defer pace.Stop()
	for sample := 1; sample <= soakSamples; sample++ {
		for ; time.Since(start) < span*time.Duration(sample)/soakSamples; steps++ {
			<-pace.C
			if err := s.step(steps); err != nil {
				wrong++
				fmt.Printf("step %d: %.600v\n", steps, err)
			}
		}
		fmt.Printf("%7v", time.Since(start).Round(time.Second))
		for _, g := range gauges {
			g.samples = append(g.samples, g.read())
			fmt.Printf("  %s %.1f%s", g.name, g.samples[sample-1], g.unit)
		}
		fmt.Println()
	}
	fmt.Printf("\n%d steps, %d of them wrong. Inner shells gave %d exact results and %d without an exit code.\n", steps, wrong, s.exact, s.inexact)
	for _, g := range gauges {
		before, last := mean(g.samples[soakSamples/2:soakSamples*3/4]), mean(g.samples[soakSamples*3/4:])
		report(g.name+": the last quarter / the third", fmt.Sprintf("%.1f / %.1f%s", last, before, g.unit), last/before, "x", levelGrowth)
	}
	output(r.command(r.program, "kill", "--all"))
	left := r.startedInTerminals()
	require(len(left) == 0, "these processes have outlived their terminals: %v", left)
	require(wrong == 0 && goalsHeld == goalsSet, "the soak has failed")
}

func (s *site) gauges() []*gauge {
	agent, web := []int{s.agent.cmd.Process.Pid}, []int{s.web.Process.Pid}
	return []*gauge{
		{name: "holders", unit: " MiB", read: func() float64 { return memory(s.holders(), "Anonymous") }},
		{name: "MCP server", unit: " MiB", read: func() float64 { return memory(agent, "Anonymous") }},
		{name: "web server", unit: " MiB", read: func() float64 { return memory(web, "Anonymous") }},
		{name: "descriptors", read: func() float64 { return descriptors(slices.Concat(s.holders(), agent, web)) }},
		{name: "processes", read: func() float64 { return float64(len(s.startedInTerminals())) }},
		{name: "disk", unit: " MiB", read: func() float64 { return diskUse(s.path("home")) }},
	}
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

func descriptors(pids []int) (sum float64) {
	for _, pid := range pids {
		sum += float64(len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid)))))
	}
	return sum
}

func diskUse(dir string) (mib float64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // else it has just been removed
			mib += float64(info.Size()) / (1 << 20)
		}
		return nil
	})
	return mib
}

// startedInTerminals finds processes by what they have inherited, wherever they are now in the process tree.
func (r *rig) startedInTerminals() (pids []int) {
	for _, path := range must(filepath.Glob("/proc/[0-9]*/environ")) {
		env, _ := os.ReadFile(path)
		if text := string(env); strings.Contains(text, "PORTHOLE_HOME="+r.path("home")+"\x00") && strings.Contains(text, "PORTHOLE_SESSION=") {
			pids = append(pids, must(strconv.Atoi(strings.Split(path, "/")[2])))
		}
	}
	return pids
}
