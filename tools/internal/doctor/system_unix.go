//go:build unix

package doctor

import "golang.org/x/sys/unix"

func systemVersion() string {
	var name unix.Utsname
	_ = unix.Uname(&name)
	return "kernel " + unix.ByteSliceToString(name.Release[:])
}
