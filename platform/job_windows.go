package platform

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// job holds a terminal's processes. They end with it, even if this process crashes.
type job struct {
	cygwin bool

	lock   sync.Mutex
	handle windows.Handle // 0 once closed
}

func newJob(program string) (*job, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, os.NewSyscallError("CreateJobObject", err)
	}
	j := &job{handle: handle, cygwin: usesCygwin(program)}
	// Breaking away is how a terminal that is created from this one outlives it. But Cygwin, and so
	// Git Bash, takes every child out of a job that allows it. There Detach has WMI to turn to.
	flags := uint32(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	if !j.cygwin {
		flags |= windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	}
	if err := limitJob(handle, flags); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func limitJob(job windows.Handle, flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	if ok, _, err := kernel32("SetInformationJobObject").Call(uintptr(job), windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), unsafe.Sizeof(limits)); ok == 0 {
		return os.NewSyscallError("SetInformationJobObject", err)
	}
	return nil
}

var queryJob = kernel32("QueryInformationJobObject")

// endsWithJob reports whether this process is in a job that ends it when the job's owner goes.
func endsWithJob() bool {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	ok, _, _ := queryJob.Call(0, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), unsafe.Sizeof(limits), 0)
	return ok != 0 && limits.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE != 0
}

func usesCygwin(program string) bool {
	return slices.ContainsFunc([]string{"msys-2.0.dll", `..\usr\bin\msys-2.0.dll`, "cygwin1.dll"}, func(library string) bool {
		return isFile(filepath.Join(filepath.Dir(program), library))
	})
}

func (j *job) use(do func(windows.Handle)) {
	j.lock.Lock()
	defer j.lock.Unlock()
	if j.handle != 0 {
		do(j.handle)
	}
}

func (j *job) add(process windows.Handle) (err error) {
	j.use(func(handle windows.Handle) { err = windows.AssignProcessToJobObject(handle, process) })
	return os.NewSyscallError("AssignProcessToJobObject", err)
}

func (j *job) close() {
	j.use(func(handle windows.Handle) {
		closeHandle(handle)
		j.handle = 0
	})
}

// pids lists the job's live processes, or the first thousand of them.
func (j *job) pids() (pids []int) {
	var list struct {
		assigned, listed uint32
		pids             [1024]uintptr
	}
	j.use(func(handle windows.Handle) {
		_, _, _ = queryJob.Call(uintptr(handle), windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(&list)), unsafe.Sizeof(list), 0)
	})
	for _, pid := range list.pids[:list.listed] {
		pids = append(pids, int(pid))
	}
	return pids
}

func (j *job) await(limit time.Duration, atMost int) bool {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; len(j.pids()) > atMost; pause = min(2*pause, 25*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Kill ends the program and all its descendants: by request, then by force after grace. Windows has
// no signals, so SIGINT is Ctrl-C, SIGKILL is force at once, and any other closes the console.
func (p *PTY) Kill(signal string, grace time.Duration) {
	p.killedBy.Store(signal)
	if signal == "SIGINT" {
		go func() { _, _ = p.Write([]byte{3}) }()
		p.job.await(grace, 1) // a shell outlives Ctrl-C
	}
	if signal != "SIGKILL" {
		p.console.HangUp()
		if p.job.await(grace, 0) {
			return
		}
	}
	const killed = 128 + 9
	p.job.use(func(handle windows.Handle) { _ = windows.TerminateJobObject(handle, killed) })
	p.job.await(max(grace, time.Second), 0)
}
