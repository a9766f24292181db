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
		if got, _ := parseProcArgs([]byte(data)); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", data, got, want)
		}
	}
}

func TestADaemonIsKnownByItsEnvironment(t *testing.T) {
	const start = "\x02\x00\x00\x00/bin/d\x00\x00d\x00"
	for rest, want := range map[string]bool{
		"-f\x00A=1\x00ID=7\x00XPC_SERVICE_NAME=0\x00": true,
		"-f\x00ID=77\x00": false,
		"ID=7\x00A=1\x00": false,
		"-f\x00ID=7\x00XPC_SERVICE_NAME=application.com.apple.Safari.1.2\x00": false,
	} {
		if isMarkedDaemon([]byte(start+rest), "ID=7") != want || isMarkedDaemon([]byte(start+rest), "") {
			t.Errorf("%q: want %v", rest, want)
		}
	}
}

func TestLsofPorts(t *testing.T) {
	got := parseLsofPorts("p501\nf23\nn*:3000\nf24\nn[::1]:5173\np502\nf4\nn127.0.0.1:80\n\n")
	if want := []int{3000, 5173, 80}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
