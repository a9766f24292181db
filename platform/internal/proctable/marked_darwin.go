package proctable

import (
	"iter"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Environments yields the variables with which each of this user's processes began. It leaves out Porthole's
// background ones, and applications, to which open(1) passes a terminal's variables.
func Environments() iter.Seq2[int, []string] {
	isApplication := func(entry string) bool { return strings.HasPrefix(entry, "XPC_SERVICE_NAME=application.") }
	return func(yield func(int, []string) bool) {
		table, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
		for i := range table {
			pid := int(table[i].Proc.P_pid)
			data, _ := unix.SysctlRaw("kern.procargs2", pid)
			if _, env := parseProcArgs(data); !slices.ContainsFunc(env, isApplication) && !IsBackground(pid) && !yield(pid, env) {
				return
			}
		}
	}
}
