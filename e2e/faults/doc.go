// Package faults tests the real program under kills, full disks, floods and limits, on Linux.
//
// PORTHOLE_BIN names the program; without it the tests build one. PORTHOLE_STRESS=1 runs the full
// counts and sizes. docs/reliability.md describes the faults.
package faults
