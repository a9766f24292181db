package testkit

import (
	"testing"

	"golang.org/x/sys/windows"
)

// UnderWine reports whether the test runs under Wine and not on Windows itself.
func UnderWine() bool {
	return windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
}

// RealWindows leaves to Windows itself a test of something that Wine lacks.
func RealWindows(t testing.TB, lack string) {
	t.Helper()
	if UnderWine() {
		t.Skip("Wine " + lack)
	}
}
