package proctable

import "iter"

// Environments yields nothing: a job leaves no process to be found by its variables.
func Environments() iter.Seq2[int, []string] {
	return func(func(int, []string) bool) {}
}
