package shell

import (
	"path/filepath"
	"runtime"
	"strings"
)

// NativeDir turns the /c/Users of Git Bash into the C:\Users that other programs understand.
func NativeDir(dir string) string {
	if runtime.GOOS != "windows" || len(dir) < 2 || dir[0] != '/' || len(dir) > 2 && dir[2] != '/' {
		return dir
	}
	return filepath.Clean(strings.ToUpper(dir[1:2]) + `:\` + dir[2:])
}
