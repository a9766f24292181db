package platform

import (
	"io"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
)

// adoptOrphans keeps even a daemon that forked twice among our descendants.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// FlushInput discards what was typed and not yet read.
func (p *PTY) FlushInput() {
	// Linux queues input twice: on its way from the master, and in the line discipline.
	_ = p.control(func(fd int) error { return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCOFLUSH) })
	p.onSlave(func(fd int) { _ = unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) })
}

// read gathers the pieces of a flood, which Linux hands over 4 KB at a time. The master never blocks,
// so the calls are raw: ordinary ones keep the runtime's monitor thread awake, at a fifth of the CPU time.
func (p *PTY) read(b []byte) (n int, err error) {
	const flooding = 2 << 10
	var errno unix.Errno
	err = p.raw.Read(func(fd uintptr) bool {
		for n < len(b) {
			var got uintptr
			got, _, errno = unix.RawSyscall(unix.SYS_READ, fd, uintptr(unsafe.Pointer(&b[n])), uintptr(len(b)-n))
			if errno != 0 {
				return n > 0 || errno != unix.EAGAIN
			}
			if n += int(got); got < flooding {
				break
			}
		}
		return true
	})
	switch {
	case n > 0 || err != nil || errno == unix.EINTR:
		return n, err
	case errno != 0:
		return 0, errno
	}
	return 0, io.EOF
}
