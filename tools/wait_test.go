//go:build unix

package tools_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

func TestCancellingAWaitLeavesTheCommandRunning(t *testing.T) {
	x := startBash(t)
	ctx, cancel := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() {
		_, err := x.service.Run(ctx, tools.RunRequest{SessionID: x.id, Command: "echo o''n; until test -e end; do sleep 0.05; done; echo done"})
		failed <- err
	}()
	x.awaitText("\non")
	if cancel(); !errors.Is(<-failed, context.Canceled) {
		t.Fatal("the call was not cancelled")
	}
	writeFile(t, x.home+"/end", "")
	x.finished(x.wait(tools.WaitRequest{}), "on\ndone", 0)
}

func TestWaitForQuiet(t *testing.T) {
	x := startBash(t)
	x.expect("true", "", 0)
	x.send("seq 3; sleep 100")
	x.has(x.state(x.wait(tools.WaitRequest{QuietMS: 1000}), tools.StateMatched, "1\n2\n3").Detail, "No output")
}

func TestWaitSeesAServerThatHasDiedAlready(t *testing.T) {
	x := startBash(t)
	x.send("echo cras''hed; (exit 1)")
	x.awaitText("crashed\n$")
	x.finished(x.wait(tools.WaitRequest{WaitForPort: freePort(t)}), "crashed", 1)
}

func TestWaitForABackgroundJob(t *testing.T) {
	x := startBash(t)
	x.state(x.runWith(tools.RunRequest{Command: "(sleep 0.3; echo READY; sleep 100) &", WaitFor: "READY"}), tools.StateMatched, "READY")
}

func TestAnotherServersPortIsNoMatch(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	x, port := startBash(t), listener.Addr().(*net.TCPAddr).Port
	x.finished(x.runWith(tools.RunRequest{Command: "sleep 1.5; echo in use; false", WaitForPort: port}), "in use", 1)
	x.send("sleep 100")
	x.has(x.state(x.wait(tools.WaitRequest{WaitForPort: port}), tools.StateMatched).Detail, "outside this terminal")
}

func TestAPatternSkipsTheEchoOfAnAnswer(t *testing.T) {
	needsReadProbe(t)
	x := startBash(t)
	x.state(x.run("read -r word; sleep 0.3; echo \"<$word>\"; sleep 100"), tools.StateNeedsInput)
	x.send("READY")
	x.state(x.wait(tools.WaitRequest{WaitFor: "READY"}), tools.StateMatched, "<READY>")
}

func TestAQuestionThatComesLateAndSilently(t *testing.T) {
	needsReadProbe(t)
	x := startBash(t)
	x.state(x.run("sleep 1; cat"), tools.StateNeedsInput)
	x.state(x.wait(tools.WaitRequest{TimeoutMS: 300}), tools.StateNeedsInput)
}

func TestADevServerIsNotAQuestion(t *testing.T) {
	vite := testkit.NodeModule(t, "vite")
	x, port := startBash(t), freePort(t)
	command := fmt.Sprintf("env -u CI node %q --port %d", vite+"/bin/vite.js", port)
	x.state(x.runWith(tools.RunRequest{Command: command, WaitForPort: port}), tools.StateMatched)
	x.awaitText(fmt.Sprintf("http://localhost:%d/", port))
	x.state(x.wait(tools.WaitRequest{TimeoutMS: 1500}), tools.StateRunning)
	x.state(x.run("ls"), tools.StateBusy)
}

func TestARequestToThePersonEndsWithItsCommand(t *testing.T) {
	x := startBash(t)
	x.state(x.run("read -rsp 'Password: ' p"), tools.StateNeedsInput)
	asked := func() string {
		status, err := x.handle().Status(t.Context())
		x.must(err)
		return status.Ask
	}
	_, err := x.handle().Ask(t.Context(), "Type it")
	x.must(err)
	x.has(asked(), "Type it")
	x.interrupt()
	x.lacks(asked(), "Type it")
}

func TestOnlyTheEchoIsSkipped(t *testing.T) {
	needsReadProbe(t)
	x := startBash(t)
	x.state(x.run("read -r; echo ready; cat"), tools.StateNeedsInput)
	x.send("y")
	x.state(x.wait(tools.WaitRequest{WaitFor: "ready"}), tools.StateMatched)
	x.send("twice")
	x.state(x.wait(tools.WaitRequest{WaitFor: "twice"}), tools.StateMatched, "twice\ntwice")
}

func TestAPatternSkipsTheEchoOfACommandTypedAhead(t *testing.T) {
	x := startBash(t)
	x.send("sleep 0.5")
	x.send("sleep 0.3; echo '<'READY'>'; sleep 100")
	x.state(x.wait(tools.WaitRequest{WaitFor: "READY"}), tools.StateMatched, "<READY>")
}
