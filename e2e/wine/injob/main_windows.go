// Injob runs a program as some MCP clients do: in a job that ends with this process.
//
//	injob allow|forbid PROGRAM [ARGUMENT...]
//
// The first argument says whether processes may break away from the job.
package main

import (
	"log"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION

func main() {
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if os.Args[1] == "allow" {
		limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	}
	job, err := windows.CreateJobObject(nil, nil)
	check(err)
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	check(err)
	check(windows.AssignProcessToJobObject(job, windows.CurrentProcess()))
	program := exec.Command(os.Args[2], os.Args[3:]...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	check(program.Run())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
