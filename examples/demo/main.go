// Demo plays an agent: it starts the porthole binary named by its argument as an MCP server, opens a
// terminal and runs a command there. It speaks plain JSON-RPC, one message a line, as any client may.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: demo PATH-TO-PORTHOLE (`make demo` builds it first)")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal("demo: ", err)
	}
}

func run(porthole string) error {
	server, err := start(porthole)
	if err != nil {
		return err
	}
	defer server.stop()
	if err := server.initialize(); err != nil {
		return err
	}
	if err := server.showCall("terminal_create_or_get", object{"name": "demo"}); err != nil {
		return err
	}
	if err := server.showCall("terminal_run", object{"session_id": "demo", "command": `echo "Hello from Porthole"`}); err != nil {
		return err
	}
	fmt.Printf(`The terminal outlives this program.
  Watch it and type in it:  %[1]s attach demo
  Or in a browser:          %[1]s web
  End it:                   %[1]s kill demo
`, porthole)
	return nil
}

type object = map[string]any

// server is an MCP server on the other end of two pipes.
type server struct {
	process *exec.Cmd
	input   io.WriteCloser
	output  *json.Decoder
	lastID  int
}

func start(program string) (*server, error) {
	process := exec.Command(program)
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, fmt.Errorf("%w; `make build` makes bin/porthole", err)
	}
	return &server{process: process, input: input, output: json.NewDecoder(output)}, nil
}

// stop ends the server by closing its input. Its terminals go on.
func (s *server) stop() {
	_ = s.input.Close()
	_ = s.process.Wait()
}

func (s *server) initialize() error {
	hello := object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "demo", "version": "1"}}
	if err := s.request("initialize", hello, &object{}); err != nil {
		return err
	}
	return s.send(object{"method": "notifications/initialized"})
}

// showCall prints a tool call and the text that a model would get back.
func (s *server) showCall(tool string, arguments object) error {
	shown, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	fmt.Printf("> %s %s\n", tool, shown)
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	if err := s.request("tools/call", object{"name": tool, "arguments": arguments}, &result); err != nil {
		return err
	}
	for _, block := range result.Content {
		fmt.Printf("%s\n\n", block.Text)
	}
	if result.IsError {
		return errors.New(tool + " failed")
	}
	return nil
}

func (s *server) send(message object) error {
	message["jsonrpc"] = "2.0"
	return json.NewEncoder(s.input).Encode(message)
}

// request waits for its reply, and skips the notifications that come before it.
func (s *server) request(method string, params object, result any) error {
	s.lastID++
	if err := s.send(object{"id": s.lastID, "method": method, "params": params}); err != nil {
		return fmt.Errorf("the server did not take %s: %w", method, err)
	}
	for {
		var reply struct {
			ID     int
			Result json.RawMessage
			Error  *struct{ Message string }
		}
		switch err := s.output.Decode(&reply); {
		case err != nil:
			return fmt.Errorf("the server did not answer %s: %w", method, err)
		case reply.Error != nil:
			return fmt.Errorf("%s: %s", method, reply.Error.Message)
		case reply.ID == s.lastID:
			return json.Unmarshal(reply.Result, result)
		}
	}
}
