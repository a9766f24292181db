package mcpserver

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"
)

// maxLine leaves room for the largest input, written with escapes.
const maxLine = 32 << 20

// lineReader reads messages, and itself answers those that are too large to keep.
type lineReader struct {
	in  *bufio.Reader
	out io.Writer
}

func (r lineReader) next() ([]byte, error) {
	const edge = 256
	var line, tail []byte
	for size := 0; ; {
		part, err := r.in.ReadSlice('\n')
		if size += len(part); size <= maxLine {
			line = append(line, part...)
		} else {
			tail = append(bytes.Clone(tail[max(len(tail)-edge, 0):]), part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size <= maxLine:
			return line, err
		case err != nil:
			return nil, err
		default:
			r.refuse(requestID(line[:edge], append(line[len(line)-edge:], tail...)), size)
			line, tail, size = nil, nil, 0
		}
	}
}

func (r lineReader) refuse(id []byte, size int) {
	_, _ = fmt.Fprintf(r.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32600,"message":`+
		`"a request of %d bytes is over the limit of %d bytes; nothing was done. Put the text in a file instead"}}`+"\n", id, size, maxLine)
}

// requestID finds the id before or after a request's parameters, so that its sender need not time out.
func requestID(head, tail []byte) []byte {
	const id = `"id"\s*:\s*(0|-?[1-9]\d*|"[\w.:-]*")`
	if found := regexp.MustCompile(`^\s*\{[^{]*` + id).FindSubmatch(head); found != nil {
		return found[1]
	}
	if found := regexp.MustCompile(id + `[^{}]*\}\s*$`).FindSubmatch(tail); found != nil {
		return found[1]
	}
	return []byte("null")
}

// sharedWriter keeps a refusal from landing inside one of mcp-go's messages, each of which is one write.
type sharedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *sharedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(p)
}
