package main

import (
	"fmt"
	"time"
)

// restTime is over the time after which a quiet terminal gives memory back.
const restTime = 3 * time.Second

// fill starts terminals and as many tmux sessions, runs a command in each and lets them come to rest.
func (r *rig) fill(c *client, count int) {
	for range count {
		c.run(c.create(r.newName()), greet, greeting)
		r.runInTmux(r.newSession(), greet, greeting)
	}
	time.Sleep(restTime)
	holders := r.holders()
	require(len(holders) == count, "found %d of %d terminals", len(holders), count)
	report(fmt.Sprintf("memory of each of %d idle terminals", count), private(holders), pss(holders)/float64(count), " MiB", 2.5)
	report(fmt.Sprintf("memory of each of %d idle tmux sessions", count), "", pss([]int{r.tmuxServer()})/float64(count), " MiB", noGoal)
}

func measureIdle(r *rig) {
	c, count, span := r.connect(), scaled(50), time.Duration(scaled(60))*time.Second
	r.fill(c, count)
	server := []int{c.cmd.Process.Pid}
	report("memory of the MCP server", private(server), pss(server), " MiB", noGoal)
	ours := append(r.holders(), server...)
	before := cpuTime(ours)
	time.Sleep(span)
	used := cpuTime(ours) - before
	report(fmt.Sprintf("CPU of %d idle terminals and the server, of one core", count), short(used)+" in "+short(span), 100*used.Seconds()/span.Seconds(), "%", 0.1)
}

func growTerminals(r *rig) {
	c, count := r.connect(), scaled(500)
	r.fill(c, count)
	runOurs, runTmux := r.runTrials()
	createOurs, createTmux := r.createTrials(c)
	list := medians(*rounds, timed(func() { c.call("terminal_list", object{}) }), timed(func() { r.tmux("list-sessions") }))
	run := medians(*rounds*40, afterThinking(runOurs), afterThinking(runTmux))
	create := medians(*rounds*4, createOurs, createTmux)
	beside := fmt.Sprintf("beside %d terminals: ", count)
	reportRatio(beside+"terminal_run / tmux", run[0], run[1], noGoal)
	reportRatio(beside+"new terminal to first result / tmux", create[0], create[1], noGoal)
	reportRatio(beside+"terminal_list / tmux list-sessions", list[0], list[1], noGoal)
}
