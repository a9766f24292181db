//go:build !darwin

package proctable

import "slices"

// narrow returns the first of the processes that listens on the port, or 0. Each look reads the system's
// whole table of sockets, so it halves the candidates.
func narrow(pids []int, port int) int {
	listens := func(pids []int) bool { return slices.Contains(ListeningPorts(pids), port) }
	for len(pids) > 1 {
		if half := len(pids) / 2; listens(pids[:half]) {
			pids = pids[:half]
		} else {
			pids = pids[half:]
		}
	}
	if !listens(pids) {
		return 0
	}
	return pids[0]
}
