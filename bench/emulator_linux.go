package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

//go:embed xterm.cjs
var xtermScript string

func compareEmulator(r *rig) {
	data := bytes.ReplaceAll(generate(scaled(20*megabyte), logLine), []byte("\n"), []byte("\r\n"))
	r.write("data", data)
	module := must(filepath.Abs("e2e/node_modules/@xterm/headless"))
	timefeed := r.path("timefeed")
	output(exec.Command("go", "build", "-o", timefeed, "./capture/internal/vt/timefeed"))
	m := medians(*rounds, func() time.Duration {
		return must(time.ParseDuration(output(r.command(timefeed, "-cols", fmt.Sprint(cols), "-rows", fmt.Sprint(rows), "data"))))
	}, func() time.Duration {
		return must(time.ParseDuration(output(r.command("node", "-e", xtermScript, module, "data", fmt.Sprint(cols), fmt.Sprint(rows)))))
	})
	reportRatio(fmt.Sprintf("the emulator alone on %d MB of coloured log / @xterm/headless", len(data)/megabyte), m[0], m[1], 0.25)
}
