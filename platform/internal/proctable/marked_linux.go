package proctable

import (
	"iter"
	"os"
	"strings"
	"syscall"
)

// Environments yields the variables with which each of this user's processes began, Porthole's background ones aside.
func Environments() iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		for _, pid := range numbers(DirNames("/proc")) {
			if info, err := os.Stat(Path(pid, "")); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
				continue
			}
			data, _ := os.ReadFile(Path(pid, "environ"))
			if len(data) > 0 && !IsBackground(pid) && !yield(pid, strings.Split(string(data), "\x00")) {
				return
			}
		}
	}
}
