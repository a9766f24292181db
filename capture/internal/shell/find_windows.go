package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"

	"github.com/porthole-mcp/porthole/platform"
)

// The size of a terminal for which nobody has asked one. It is a console's own, and wide because
// ConPTY can turn a wrapped line into two.
const (
	DefaultCols = 120
	DefaultRows = 30
)

func defaultShell(env platform.Env) string {
	for _, name := range []string{"pwsh", "powershell"} {
		if _, found := findShell(name, "", env); found {
			return name
		}
	}
	return "cmd"
}

func findShell(name, dir string, env platform.Env) (string, bool) {
	path, found := lookPath(name, dir, env)
	bare := strings.TrimSuffix(strings.ToLower(name), ".exe")
	if bare == "git-bash" || bare == "bash" && (!found || launchesWSL(path, env)) {
		if bash, ok := gitBash(env); ok {
			return bash, true
		}
	}
	if found && launchesWSL(path, env) {
		return lookPath("wsl", dir, env) // under its own name it gets no arguments meant for a bash on Windows
	}
	return path, found
}

// lookPath also looks where the shells are installed: the request's own PATH may have none on it.
func lookPath(name, dir string, env platform.Env) (string, bool) {
	system, _ := windows.GetSystemDirectory()
	return platform.LookPath(name, dir, env.With("PATH", strings.Join([]string{
		env.Get("PATH"), os.Getenv("PATH"), system, system + `\WindowsPowerShell\v1.0`, env.Get("ProgramFiles") + `\PowerShell\7`,
	}, ";")))
}

// launchesWSL recognises the bash.exe that Windows has in System32 and among the Store's aliases.
func launchesWSL(path string, env platform.Env) bool {
	system, _ := windows.GetSystemDirectory()
	return strings.EqualFold(path, system+`\bash.exe`) || strings.EqualFold(path, env.Get("LOCALAPPDATA")+`\Microsoft\WindowsApps\bash.exe`)
}

// gitBash returns Git's bin\bash.exe, which sets up what usr\bin\bash.exe needs.
func gitBash(env platform.Env) (string, bool) {
	var roots []string
	if git, found := lookPath("git", "", env); found { // in cmd, bin or mingw64\bin
		roots = []string{filepath.Join(git, `..\..`), filepath.Join(git, `..\..\..`)}
	}
	roots = append(roots, env.Get("ProgramFiles")+`\Git`, env.Get("LOCALAPPDATA")+`\Programs\Git`, env.Get("USERPROFILE")+`\scoop\apps\git\current`)
	for _, root := range roots {
		if path, found := platform.LookPath(filepath.Join(root, `bin\bash.exe`), "", env); found && filepath.IsAbs(root) {
			return path, true
		}
	}
	return "", false
}

// restoreEnv adds what a new console of the user's would have. Clients pass on a dozen variables,
// often without PATHEXT and ComSpec.
func restoreEnv(env platform.Env) platform.Env {
	var token windows.Token
	if windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE|windows.TOKEN_IMPERSONATE, &token) != nil {
		return env
	}
	defer token.Close()
	own, _ := token.Environ(false)
	for _, entry := range own {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env = env.WithDefault(name, value)
		}
	}
	env = withoutModulesOfSeven(env, own)
	// MSYS2's login script otherwise moves to the home folder.
	return env.With("Path", mergePaths(env.Get("PATH"), platform.Env(own).Get("PATH"))).WithDefault("CHERE_INVOKING", "1")
}

// mergePaths appends the folders that the first list lacks, such as those installed since the client started.
func mergePaths(first, second string) string {
	var merged []string
	for folder := range strings.SplitSeq(first+";"+second, ";") {
		same := func(other string) bool { return strings.EqualFold(filepath.Clean(other), filepath.Clean(folder)) }
		if folder != "" && !slices.ContainsFunc(merged, same) {
			merged = append(merged, folder)
		}
	}
	return strings.Join(merged, ";")
}
