package main

import (
	"fmt"
	"regexp"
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

func compareSearch(r *rig) {
	colour, size := regexp.MustCompile("\x1b[^m]*m"), scaled(100*megabyte)
	r.write("data", generate(size, func(i int) string { return colour.ReplaceAllString(logLine(i), "") }))
	c := r.connect()
	terminal := c.create(r.newName())
	c.run(terminal, "cat data", " ms")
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
		reportRatio(fmt.Sprintf("search of %d MB for %q / grep", size/megabyte, pattern), m[0], m[1], 2)
	}
}
