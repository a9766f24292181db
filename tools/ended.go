package tools

import "github.com/porthole-mcp/porthole/capture"

// ErrEnded matches, with errors.Is, the error of an operation that needs a terminal which no longer runs.
var ErrEnded = capture.ErrEnded
