//go:build !linux

// Bench measures Porthole beside tmux and a bare PTY reader.
package main

import "log"

func main() {
	log.Fatal("the benchmarks run on Linux only: they need tmux, and read memory and CPU time from /proc")
}
