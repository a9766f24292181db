package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

func compareTail(r *rig) {
	c := r.connect()
	tail := func(lines int) trial {
		// The same last lines in both, so that the replies are of one size.
		terminal, last := c.create(r.newName()), "9999999"
		c.run(terminal, fmt.Sprintf("seq %d %s", 10_000_000-lines, last), last)
		return timed(func() {
			got := c.call("terminal_get_output", object{"session_id": terminal})
			require(strings.Contains(got.Output, "9999950\n"), "the tail is %q", got.Output)
		})
	}
	lines := min(scaled(1_000_000), 9_000_000)
	long, brief := tail(lines), tail(1000)
	time.Sleep(restTime)
	m := medians(*rounds*100, long, brief)
	reportRatio(fmt.Sprintf("tail of %d lines / of 1000", lines), m[0], m[1], level)
}

// withHistory returns a terminal that has printed the file "data", a plain log of that size.
func (r *rig) withHistory(c *client, size int) string {
	r.write("data", generate(size, func(i int) string { return withoutColour(logLine(i)) }))
	terminal := c.create(r.newName())
	c.run(terminal, "cat data", " ms")
	return terminal
}

func withoutColour(line string) string {
	var plain strings.Builder
	for line != "" {
		text, sequence, _ := strings.Cut(line, "\x1b")
		plain.WriteString(text)
		_, line, _ = strings.Cut(sequence, "m")
	}
	return plain.String()
}

// measureLimits waits for a pattern that is too slow to search the history with in time.
func measureLimits(r *rig) {
	const slowPattern, limit, mostLate = `[0-4].{25}[#%]`, 500 * time.Millisecond, 200
	c, size := r.connect(), scaled(120*megabyte)
	wait := object{"session_id": r.withHistory(c, size), "since": 0, "wait_for": slowPattern, "timeout_ms": limit.Milliseconds()}
	took := timed(func() { c.call("terminal_wait", wait) })()
	work := fmt.Sprintf("slow wait_for over %d MB: ", size/megabyte)
	report(work+"time past its limit of "+short(limit), short(took), (took-limit).Seconds()*1e3, " ms", mostLate)

	// A cancelled call has no reply, so it is the server's work that must stop.
	wait["timeout_ms"] = patience.Milliseconds()
	c.send(object{"jsonrpc": "2.0", "id": -1, "method": "tools/call", "params": object{"name": "terminal_wait", "arguments": wait}})
	time.Sleep(limit)
	server := []int{c.cmd.Process.Pid}
	before := cpuTime(server)
	c.send(object{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": object{"requestId": -1}})
	time.Sleep(time.Second)
	report(work+"CPU time after a cancel", "", (cpuTime(server)-before).Seconds()*1e3, " ms", mostLate)
	_ = c.cmd.Process.Kill() // a build that ignores the cancel would search on
}

func compareSearch(r *rig) {
	c, size := r.connect(), scaled(100*megabyte)
	terminal := r.withHistory(c, size)
	time.Sleep(restTime)
	for _, pattern := range []string{"ERROR", "(?i)error", "status=50[0-3]", "ERROR|panic|fatal", "items/[0-9]*777 ", "[0-9]{7} "} {
		var found, counted int
		flags := "-Ec"
		plain, ignoreCase := strings.CutPrefix(pattern, "(?i)")
		if ignoreCase {
			flags += "i"
		}
		m := medians(*rounds, timed(func() {
			found = c.call("terminal_search", object{"session_id": terminal, "pattern": pattern}).Total
		}), timed(func() {
			count, _ := r.command("env", "LC_ALL=C", "grep", flags, plain, "data").Output() // it fails if it counts none
			counted = must(strconv.Atoi(strings.TrimSpace(string(count))))
		}))
		require(found == counted, "terminal_search found %q in %d lines, and grep in %d", pattern, found, counted)
		reportRatio(fmt.Sprintf("search of %d MB for `%s` / grep", size/megabyte, pattern), m[0], m[1], 2)
	}
}
