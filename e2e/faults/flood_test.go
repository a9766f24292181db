//go:build linux

package faults

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/testkit"
)

// memoryBound is in MiB, and far below what any of the floods would take if it were kept.
const memoryBound = 64

func timed(do func()) time.Duration {
	started := time.Now()
	do()
	return time.Since(started).Round(time.Millisecond)
}

// interrupt presses Ctrl-C, and returns how long the shell took to be back at its prompt.
func (w *world) interrupt(server *client, id string) time.Duration {
	return timed(func() {
		w.expect(must(server.call("terminal_send_input", map[string]any{"session_id": id, "text": "\x03"})), `"success":true`)
		w.expect(must(server.call("terminal_wait", map[string]any{"session_id": id})), "[finished, exit code 130")
	})
}

func TestFloods(t *testing.T) {
	size := scale(40_000_000, 1_000_000_000)
	for _, flood := range []struct {
		name, source string
		bytes        int
	}{
		{"one line", `tr '\0' x </dev/zero`, size},
		{"random bytes", `cat /dev/urandom`, size / 10},
		{"an endless escape string", `(printf '\e]0;'; tr '\0' x </dev/zero)`, size},
		{"endless parameters", `(printf '\e['; tr '\0' ';' </dev/zero)`, size / 10},
		{"endless accents", `(printf e; yes $'\u0301' | tr -d '\n')`, size / 10},
		{"unread queries", `yes $'\e[6n\e[c'`, size / 10},
		{"huge counts and sizes", `yes $'x\e[2147483647b\e[999999999S\e[999999999@\e[8;99999;99999t'`, size / 1000},
		{"erasing the largest screen", `yes $'\e[41m\e[2J\e[42m\e[2J'`, size / 10_000},
	} {
		t.Run(flood.name, func(t *testing.T) {
			w := newWorld(t, "PORTHOLE_HISTORY_MB=16")
			record, server := w.create("flood"), w.startMCP()
			defer server.kill()
			w.create("neighbour")
			if strings.Contains(flood.name, "largest screen") {
				w.porthole("screen", "flood", "--cols", "1000", "--rows", "500")
			}
			took := timed(func() {
				w.porthole("send", "flood", fmt.Sprintf("%s | { head -c %d; touch taken; cat; }", flood.source, flood.bytes))
				for deadline := time.Now().Add(time.Duration(scale(2, 10)) * testkit.Patience); !w.has("taken"); time.Sleep(20 * time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatal("the flood was not taken in")
					}
				}
			})
			neighbour := timed(func() { w.works("neighbour") })
			if reply := must(server.call("terminal_get_output", map[string]any{"session_id": "flood"})); len([]rune(reply)) > 50_000 {
				t.Errorf("a reply of %d bytes", len(reply))
			}
			interrupt := w.interrupt(server, "flood")
			w.works("flood")

			var diskMiB int
			must(fmt.Sscan(must(w.try("", "du", "-sm", w.file(record.ID, ""))), &diskMiB))
			peak := peakMiB(record.HolderPID)
			if peak > memoryBound || diskMiB > 17 {
				t.Errorf("%d MiB of memory, %d MiB of disk", peak, diskMiB)
			}
			w.figure("%s: %g MB in %v, peak %d MiB, Ctrl-C %v, a neighbour's command %v", flood.name, float64(flood.bytes)/1e6, took, peak, interrupt, neighbour)
		})
	}
}

func TestAProgramThatNeverReads(t *testing.T) {
	w := newWorld(t)
	record, server := w.create("deaf"), w.startMCP()
	defer server.kill()
	w.porthole("run", "deaf", "--wait-for", "^asleep", "echo asleep; sleep 300")
	megabyte := map[string]any{"session_id": "deaf", "text": strings.Repeat("touch leaked   \n", 1<<16)}
	for range 10 {
		w.expect(must(server.call("terminal_send_input", megabyte)), `"success":true`)
	}
	w.expect(must(server.call("terminal_send_input", megabyte)), "nothing was sent", "Ctrl-C discards them")
	interrupt := w.interrupt(server, "deaf")
	w.works("deaf")
	peak := peakMiB(record.HolderPID)
	if w.has("leaked") || peak > memoryBound {
		t.Errorf("unread input ran: %t; %d MiB of memory", w.has("leaked"), peak)
	}
	w.figure("a program that never reads: 10 MiB queued, peak %d MiB, Ctrl-C %v", peak, interrupt)
}
