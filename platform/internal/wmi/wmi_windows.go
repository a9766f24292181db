// Package wmi starts a program through Windows Management Instrumentation, which puts it in no job of ours.
package wmi

import (
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Places in the method tables of IUnknown, IWbemLocator, IWbemServices and IWbemClassObject (wbemcli.h).
const (
	unknownRelease       = 2
	locatorConnectServer = 3
	servicesGetObject    = 6
	servicesExecMethod   = 24
	objectGet            = 4
	objectPut            = 5
	objectSpawnInstance  = 15
	objectGetMethod      = 19
)

// The types of a variant.
const (
	variantInt32  = 3
	variantString = 8
	variantObject = 13
)

type comObject struct {
	methods *[servicesExecMethod + 1]uintptr
}

type variant struct {
	kind  uint16
	_     [3]uint16
	value uintptr
	_     uintptr
}

// session is a series of COM calls. After the first failure the rest do nothing.
type session struct {
	err     error
	cleanup []func()
}

// Startup says how to start a program.
type Startup struct {
	Dir   string
	Flags uint32 // as for CreateProcess
}

// Start has the WMI service start a command line for this user, and returns the process's id.
// A nil startup leaves all to the service.
func Start(line string, startup *Startup) (uint32, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const alreadyInitialized = syscall.Errno(1)
	if err := windows.CoInitializeEx(0, windows.COINIT_MULTITHREADED); err != nil && err != alreadyInitialized { //nolint:errorlint // a bare status
		return 0, fmt.Errorf("WMI: %w", err)
	}
	defer windows.CoUninitialize()
	var w session
	defer w.release()

	services := w.connect()
	signature := w.result()
	w.call(w.class(services, "Win32_Process"), objectGetMethod, w.text("Create"), 0, uintptr(unsafe.Pointer(signature)), 0)
	in := w.instance(*signature)
	w.put(in, "CommandLine", variantString, w.text(line))
	if startup != nil {
		information := w.instance(w.class(services, "Win32_ProcessStartup"))
		w.put(information, "CreateFlags", variantInt32, uintptr(startup.Flags))
		w.put(in, "ProcessStartupInformation", variantObject, uintptr(unsafe.Pointer(information)))
		w.put(in, "CurrentDirectory", variantString, w.text(startup.Dir))
	}
	out := w.result()
	w.call(services, servicesExecMethod, w.text("Win32_Process"), w.text("Create"), 0, 0, uintptr(unsafe.Pointer(in)), uintptr(unsafe.Pointer(out)), 0)
	if status := w.number(*out, "ReturnValue"); status != 0 {
		return 0, fmt.Errorf("WMI: Win32_Process.Create returned %d", status)
	}
	pid := w.number(*out, "ProcessId")
	return pid, w.err
}

func (w *session) connect() *comObject {
	const inProcess, ntAuthentication, levelCall, impersonate, boundedWait = 1, 10, 3, 3, 0x80
	class, _ := windows.GUIDFromString("{4590F811-1D3A-11D0-891F-00AA004B2E24}") // WbemLocator
	face, _ := windows.GUIDFromString("{DC12A687-737F-11CF-884D-00AA004B2E24}")  // IWbemLocator
	ole := windows.NewLazySystemDLL("ole32.dll")
	locator, services := w.result(), w.result()
	status, _, _ := ole.NewProc("CoCreateInstance").Call(uintptr(unsafe.Pointer(&class)), 0, inProcess, uintptr(unsafe.Pointer(&face)), uintptr(unsafe.Pointer(locator)))
	w.check(status)
	w.call(*locator, locatorConnectServer, w.text(`ROOT\CIMV2`), 0, 0, 0, boundedWait, 0, 0, uintptr(unsafe.Pointer(services)))
	if w.err == nil {
		status, _, _ = ole.NewProc("CoSetProxyBlanket").Call(uintptr(unsafe.Pointer(*services)), ntAuthentication, 0, 0, levelCall, impersonate, 0, 0)
		w.check(status)
	}
	return *services
}

func (w *session) class(services *comObject, name string) *comObject {
	class := w.result()
	w.call(services, servicesGetObject, w.text(name), 0, 0, uintptr(unsafe.Pointer(class)), 0)
	return *class
}

func (w *session) instance(class *comObject) *comObject {
	instance := w.result()
	w.call(class, objectSpawnInstance, 0, uintptr(unsafe.Pointer(instance)))
	return *instance
}

func (w *session) put(object *comObject, name string, kind uint16, value uintptr) {
	w.call(object, objectPut, w.text(name), 0, uintptr(unsafe.Pointer(&variant{kind: kind, value: value})), 0)
}

func (w *session) number(object *comObject, name string) uint32 {
	var v variant
	w.call(object, objectGet, w.text(name), 0, uintptr(unsafe.Pointer(&v)), 0, 0)
	return uint32(v.value)
}

//go:uintptrescapes
func (w *session) call(object *comObject, method int, args ...uintptr) {
	if w.err == nil && object == nil {
		w.err = fmt.Errorf("WMI: no object for method %d", method)
	}
	if w.err == nil {
		status, _, _ := syscall.SyscallN(object.methods[method], append([]uintptr{uintptr(unsafe.Pointer(object))}, args...)...)
		w.check(status)
	}
}

func (w *session) check(status uintptr) {
	if int32(status) < 0 {
		w.err = fmt.Errorf("WMI: error %#x", uint32(status))
	}
}

// result returns a place for a call to put an object, which is released at the end.
func (w *session) result() **comObject {
	place := new(*comObject)
	w.cleanup = append(w.cleanup, func() {
		if object := *place; object != nil {
			*place = nil
			_, _, _ = syscall.SyscallN(object.methods[unknownRelease], uintptr(unsafe.Pointer(object)))
		}
	})
	return place
}

// text returns a BSTR, which is freed at the end.
func (w *session) text(s string) uintptr {
	automation := windows.NewLazySystemDLL("oleaut32.dll")
	text, _, _ := automation.NewProc("SysAllocString").Call(uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(s))))
	w.cleanup = append(w.cleanup, func() { _, _, _ = automation.NewProc("SysFreeString").Call(text) })
	return text
}

func (w *session) release() {
	for _, undo := range w.cleanup {
		undo()
	}
}
