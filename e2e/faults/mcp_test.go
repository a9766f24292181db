//go:build linux

package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// client speaks MCP by hand, so that it can send what a library would not.
type client struct {
	*exec.Cmd
	in  io.Writer
	out *json.Decoder
	id  int
}

func (w *world) startMCP() *client {
	c := &client{Cmd: w.command(w.Context(), w.program)}
	c.in, c.out = must(c.StdinPipe()), json.NewDecoder(must(c.StdoutPipe()))
	w.check(c.Start())
	_, _ = io.WriteString(c.in, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"faults","version":"1"}}}`+"\n")
	return c
}

func (c *client) kill() {
	_ = c.Process.Kill()
	_ = c.Wait()
}

var errGone = errors.New("the server is gone")

// call returns the text of a tool's result. The id comes last, as the TypeScript SDK has it.
func (c *client) call(tool string, arguments map[string]any) (string, error) {
	c.id++
	_, _ = fmt.Fprintf(c.in, `{"method":"tools/call","params":{"name":%q,"arguments":%s},"jsonrpc":"2.0","id":%d}`+"\n", tool, must(json.Marshal(arguments)), c.id)
	for {
		var reply struct {
			ID     int
			Error  *struct{ Message string }
			Result struct{ Content []struct{ Text string } }
		}
		switch err := c.out.Decode(&reply); {
		case err != nil:
			return "", errGone
		case reply.ID != c.id:
		case reply.Error != nil:
			return "", errors.New(reply.Error.Message)
		default:
			return reply.Result.Content[0].Text, nil
		}
	}
}
