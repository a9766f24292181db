//go:build unix

package configfile

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func hardLinked(_ string, info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

func copyPermissions(from string, info fs.FileInfo, to *os.File) error {
	fresh, err := to.Stat()
	if err != nil {
		return err
	}
	want, have := info.Sys().(*syscall.Stat_t), fresh.Sys().(*syscall.Stat_t)
	if want.Uid != have.Uid || want.Gid != have.Gid {
		if err := to.Chown(int(want.Uid), int(want.Gid)); err != nil {
			return err
		}
	}
	copyAttributes(from, to.Name())
	if fresh.Mode() == info.Mode() { // some file systems refuse every chmod
		return nil
	}
	return to.Chmod(info.Mode())
}

// copyAttributes carries over Linux's access lists and labels, as far as this user may set them.
func copyAttributes(from, to string) {
	buffer := make([]byte, 64<<10)
	n, err := unix.Listxattr(from, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:n]), "\x00") {
		if n, err := unix.Getxattr(from, name, buffer); err == nil {
			_ = unix.Setxattr(to, name, buffer[:n], 0)
		}
	}
}
