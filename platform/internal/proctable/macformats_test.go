//go:build unix

package proctable

import (
	"slices"
	"testing"
)

func TestProcArgsStopBeforeTheEnvironment(t *testing.T) {
	for data, want := range map[string][]string{
		"\x03\x00\x00\x00/bin/echo\x00\x00\x00\x00echo\x00\x00a b\x00TOKEN=secret\x00": {"echo", "", "a b"},
		"\x09\x00\x00\x00/bin/x\x00x": {"x"},
		"\x01":                        nil,
	} {
		if got := parseProcArgs([]byte(data)); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", data, got, want)
		}
	}
}

func TestLsofPorts(t *testing.T) {
	got := parseLsofPorts("p501\nf23\nn*:3000\nf24\nn[::1]:5173\np502\nf4\nn127.0.0.1:80\n\n")
	if want := []int{3000, 5173, 80}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
