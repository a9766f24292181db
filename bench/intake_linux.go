package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

const megabyte = 1_000_000

// A workload is output to take in: size lines of seq, or a file of size bytes that is made of pieces.
type workload struct {
	name  string
	size  int
	piece func(i int) string
	// The goals, as shares of the others' times.
	ofBare, ofTmux float64
}

var (
	seqWork    = workload{"seq", 3_000_000, nil, 1.15, noGoal}
	logWork    = workload{"coloured log", 100 * megabyte, logLine, 1.25, 1}
	cjkWork    = workload{"CJK text", 30 * megabyte, cjkLine, 1.25, 1}
	redrawWork = workload{"redraw storm", 30 * megabyte, redrawnRow, 1.25, 1}
)

func logLine(i int) string {
	level, status := "\x1b[1;32mINFO", 200
	if i%1000 == 999 {
		level, status = "\x1b[1;31mERROR", 500+i%7
	}
	return fmt.Sprintf("\x1b[2m2025-01-02T10:%02d:%02d.%03dZ\x1b[0m %s\x1b[0m \x1b[38;5;%dmserver::http\x1b[0m "+
		"GET /api/items/%d status=\x1b[32m%d\x1b[0m took %d ms\n", i/60%60, i%60, i%1000, level, i%256, i, status, i%97)
}

func cjkLine(i int) string {
	return strings.Repeat("終端の出力を読む、한국어와 中文。", 1+i%4) + "\n"
}

func redrawnRow(i int) string {
	row := fmt.Sprintf("\x1b[%d;1H\x1b[3%d;4%dm%6d\x1b[m │ %s\x1b[K", 1+i%rows, i%8, (i+3)%8, i, strings.Repeat("task ", 8+i%6))
	if i == 0 {
		return "\x1b[?1049h" + row
	}
	return row
}

func generate(size int, piece func(int) string) []byte {
	data := make([]byte, 0, size+1000)
	for i := 0; len(data) < size; i++ {
		data = append(data, piece(i)...)
	}
	return data
}

const (
	flood    = "sh flood"
	floodEnd = "the-end"
)

// prepare writes the script that prints the workload a number of times, and returns its description.
// The script starts and reports its end through named pipes, so it is timed alike in every terminal.
func (w workload) prepare(r *rig, times int) string {
	size := scaled(w.size)
	printer, name := fmt.Sprint("seq 1 ", size), fmt.Sprint("seq 1 ", size)
	if w.piece != nil {
		r.write("data", generate(size, w.piece))
		printer, name = "cat"+strings.Repeat(" data", times), fmt.Sprintf("%d MB %s", size*times/megabyte, w.name)
	}
	r.write("flood", fmt.Appendf(nil, "read go <start\n%s\nprintf '\\033[?1049l\\n%s\\n'\necho >end\n", printer, floodEnd))
	check(syscall.Mkfifo(r.path("start"), 0o600))
	check(syscall.Mkfifo(r.path("end"), 0o600))
	return name
}

// timeFlood releases the waiting script, and waits until its last write has returned.
func (r *rig) timeFlood() time.Duration {
	defer time.AfterFunc(patience, func() { require(false, "the output was not taken in after %v", patience) }).Stop()
	start := must(os.OpenFile(r.path("start"), os.O_WRONLY, 0))
	return timed(func() {
		check(start.Close())
		must(os.ReadFile(r.path("end")))
	})()
}

func (r *rig) floodBare() time.Duration {
	c := openConsole(r.command("sh", "-c", flood))
	defer c.close()
	go c.discard()
	return r.timeFlood()
}

type window int

const (
	noWindow window = iota
	liveWindow
	stoppedWindow
)

// floodPorthole runs the script with terminal_run, so a client waits on the terminal meanwhile.
func (r *rig) floodPorthole(c *client, terminal string) time.Duration {
	took := make(chan time.Duration)
	go func() { took <- r.timeFlood() }()
	c.run(terminal, flood, floodEnd)
	return <-took
}

func (r *rig) portholeTrial(c *client, w window) trial {
	return func() time.Duration {
		terminal := c.create(r.newName())
		defer c.end(terminal)
		c.run(terminal, greet, greeting)
		if w != noWindow {
			viewer := openConsole(r.command(r.program, "attach", terminal))
			defer viewer.close()
			viewer.readUntil(greeting)
			go viewer.discard()
			if w == stoppedWindow {
				check(viewer.cmd.Process.Signal(syscall.SIGSTOP))
			}
		}
		return r.floodPorthole(c, terminal)
	}
}

func (r *rig) tmuxTrial(w window) trial {
	r.newSession() // keeps the server up between trials
	return func() time.Duration {
		session := r.newSession()
		defer r.tmux("kill-session", "-t", session)
		r.runInTmux(session, greet, greeting)
		if w != noWindow {
			viewer := openConsole(r.tmuxCommand("attach", "-t", session))
			defer viewer.close()
			viewer.readUntil(greeting)
			go viewer.discard()
		}
		r.tmux("send-keys", "-t", session, flood, "Enter")
		took := r.timeFlood()
		await(0, func() bool { return strings.Contains(r.pane(session), floodEnd) })
		return took
	}
}

// waitingTrial is a flood in which every line is searched for a pattern that has no plain text to look for first.
func (r *rig) waitingTrial(c *client) trial {
	return func() time.Duration {
		terminal := c.create(r.newName())
		defer c.end(terminal)
		c.run(terminal, greet, greeting)
		took := make(chan time.Duration)
		go func() { took <- r.timeFlood() }()
		got := c.call("terminal_run", object{"session_id": terminal, "command": flood, "wait_for": `^[a-z]+[-_][a-z]+$`, "timeout_ms": patience.Milliseconds()})
		require(strings.Contains(got.Detail, "matches: "+floodEnd), "the wait ended with %q", got.Detail)
		return <-took
	}
}

func (w workload) compare(r *rig) {
	name, c := w.prepare(r, 1), r.connect()
	m := medians(*rounds, r.floodBare, r.portholeTrial(c, noWindow), r.portholeTrial(c, stoppedWindow),
		everyOtherRound(r.tmuxTrial(noWindow)), everyOtherRound(r.portholeTrial(c, liveWindow)), everyOtherRound(r.tmuxTrial(liveWindow)))
	reportRatio(name+" / bare reader", m[1], m[0], w.ofBare)
	reportRatio(name+" / tmux", m[1], m[3], w.ofTmux)
	reportRatio(name+", with a window / tmux with one", m[4], m[5], 1)
	reportRatio(name+", with a stopped window / with none", m[2], m[1], level)
}

func compareWaiting(r *rig) {
	name, c := logWork.prepare(r, 1), r.connect()
	m := medians((*rounds+1)/2, r.waitingTrial(c), r.portholeTrial(c, noWindow))
	reportRatio(name+", under wait_for / without", m[0], m[1], 1.2)
}

func growOutput(r *rig) {
	name, c := logWork.prepare(r, 10), r.connect()
	terminal := c.create(r.newName())
	bare, ours := r.floodBare(), r.floodPorthole(c, terminal)
	holder := r.holders()
	reportRatio(name+" / bare reader, once", ours, bare, logWork.ofBare)
	report("memory as "+name+" ends", private(holder), pss(holder), " MiB", noGoal)
	time.Sleep(restTime)
	report("memory after "+name, private(holder), pss(holder), " MiB", 8)
}
