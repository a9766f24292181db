// Package window opens native windows on terminals, and is the relay that runs in them.
package window

import "github.com/porthole-mcp/porthole/window/internal/desktop"

// Platform returns "linux", "macos", "windows" or "wsl".
func Platform() string { return desktop.System() }
