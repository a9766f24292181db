package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/vt"
)

//go:embed xterm.cjs
var xtermScript string

func compareEmulator(r *rig) {
	data := bytes.ReplaceAll(generate(scaled(20*megabyte), logLine), []byte("\n"), []byte("\r\n"))
	r.write("data", data)
	module := must(filepath.Abs("e2e/node_modules/@xterm/headless"))
	m := medians(*rounds, timed(func() {
		t := vt.New(cols, rows)
		for read := range slices.Chunk(data, 32<<10) {
			t.Feed(read)
			t.TakeHistory()
		}
		require(t.Line() == int64(bytes.Count(data, []byte("\n"))), "the emulator ended on line %d", t.Line())
	}), func() time.Duration {
		return must(time.ParseDuration(output(r.command("node", "-e", xtermScript, module, "data", fmt.Sprint(cols), fmt.Sprint(rows)))))
	})
	reportRatio(fmt.Sprintf("the emulator alone on %d MB of coloured log / @xterm/headless", len(data)/megabyte), m[0], m[1], 0.25)
}
