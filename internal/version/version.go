// Package version names the running build.
package version

import (
	"runtime/debug"
	"strings"
)

const module = "github.com/porthole-mcp/porthole"

// stamped is set by the linker in release builds.
var stamped string

// String returns the version without a leading "v".
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == module && strings.HasPrefix(m.Version, "v") {
				return m.Version[1:]
			}
		}
	}
	return "0.1.0-dev"
}
