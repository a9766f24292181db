package platform

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/windows"

	"github.com/porthole-mcp/porthole/internal/testkit"
)

// The test binary also plays the programs that the tests start, chosen by its first argument.
func init() {
	if len(os.Args) < 2 {
		return
	}
	roles := map[string]func(args []string){
		"play-args":             playArgs,
		"play-server":           playServer,
		"play-client":           playClient,
		BackgroundFlag + "echo": playBackground,
	}
	if play := roles[os.Args[1]]; play != nil {
		play(os.Args[2:])
		os.Exit(0)
	}
}

func report(value any) {
	data, _ := json.Marshal(value)
	_ = WriteAtomic(os.Getenv("REPORT"), data)
}

func awaitReport(t *testing.T, path string, into any) {
	t.Helper()
	testkit.Eventually(t, "the program's report", func() bool {
		data, _ := ReadShared(path)
		return json.Unmarshal(data, into) == nil
	})
}

func playArgs(args []string) { report(args) }

type serverReport struct{ PID, Port int }

func playServer([]string) {
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	report(serverReport{os.Getpid(), listener.Addr().(*net.TCPAddr).Port})
	time.Sleep(10 * time.Minute)
	listener.Close()
}

type backgroundReport struct {
	PID            int
	Value, Program string
	Warning        string
}

func playBackground([]string) {
	channel, err := Creator()
	if err != nil {
		os.Exit(1)
	}
	program, _ := os.Executable()
	_ = json.NewEncoder(channel).Encode(backgroundReport{PID: os.Getpid(), Value: os.Getenv("VALUE"), Program: program})
	time.Sleep(10 * time.Minute)
}

// playClient waits until the test has put it in a job, and then detaches a process.
func playClient(args []string) {
	_, _ = io.ReadAll(os.Stdin)
	var got backgroundReport
	channel, warning, err := Detach(args[0], BackgroundFlag+"echo", Env(os.Environ()).With("VALUE", "配置 & more"))
	if err == nil {
		err = json.NewDecoder(channel).Decode(&got)
	}
	if got.Warning = warning; err != nil {
		got.Value = err.Error()
	}
	report(got)
	time.Sleep(10 * time.Minute)
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// watchProcess returns whether the process still runs, and ends it with the test.
func watchProcess(t *testing.T, pid int) (running func() bool) {
	t.Helper()
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		t.Fatalf("process %d: %v", pid, err)
	}
	t.Cleanup(func() {
		_ = windows.TerminateProcess(handle, 1)
		_, _ = windows.WaitForSingleObject(handle, windows.INFINITE)
		closeHandle(handle)
	})
	return func() bool {
		state, _ := windows.WaitForSingleObject(handle, 0)
		return state == uint32(windows.WAIT_TIMEOUT)
	}
}

// console is a PTY whose output is being collected.
type console struct {
	*PTY
	t     *testing.T
	ended chan struct{}
	lock  sync.Mutex
	text  strings.Builder
}

func startConsole(t *testing.T, path string, args []string, env ...string) *console {
	t.Helper()
	p, err := StartPTY(Command{Path: path, Args: args, Dir: os.TempDir(), Env: append(os.Environ(), env...), Cols: 200, Rows: 30})
	if err != nil {
		t.Fatal(err)
	}
	c := &console{PTY: p, t: t, ended: make(chan struct{})}
	go func() {
		defer close(c.ended)
		for buf := make([]byte, 4096); ; {
			n, err := p.Read(buf)
			c.lock.Lock()
			c.text.Write(buf[:n])
			c.lock.Unlock()
			if err != nil {
				return
			}
		}
	}()
	t.Cleanup(func() {
		p.Kill("SIGKILL", time.Second)
		p.Close()
		<-c.ended
		if t.Failed() {
			t.Logf("output: %q", c.output())
		}
	})
	return c
}

func startCmd(t *testing.T, env ...string) *console {
	t.Helper()
	c := startConsole(t, cmdPath(t), []string{"/d", "/k", "prompt ready$G"}, env...)
	c.await("ready>")
	return c
}

func cmdPath(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("cmd")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func (c *console) output() string {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.text.String()
}

func (c *console) await(text string) {
	c.t.Helper()
	testkit.Eventually(c.t, text, func() bool { return strings.Contains(c.output(), text) })
}

func (c *console) typef(format string, args ...any) {
	c.t.Helper()
	if _, err := fmt.Fprintf(c, format, args...); err != nil {
		c.t.Fatal(err)
	}
}
