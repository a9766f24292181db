package shell

import (
	"cmp"
	"crypto/rand"
	"embed"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/porthole-mcp/porthole/platform"
)

//go:embed scripts
var scripts embed.FS

// hookFiles are the scripts that make a shell of each dialect print marks, whether it is a terminal's own or an inner one.
var hookFiles = map[string][]string{
	"bash": {"eval.sh", "bash.sh"}, "zsh": {"eval.sh", "zsh.zsh"}, "sh": {"eval.sh", "posix.sh"}, "fish": {"fish.fish"},
}

func script(files ...string) (text string) {
	for _, file := range files {
		part, _ := scripts.ReadFile("scripts/" + file) // they are in the binary
		text += string(part)
	}
	return text
}

// dialect says how one family of shells is given its script, as a terminal's own.
type dialect struct {
	script string
	file   string // its name in the terminal's directory; empty if it goes on the command line
	start  func(c *platform.Command, script string)
}

func dialectOf(path string) (string, dialect) {
	switch name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe"); name {
	case "bash":
		return name, dialect{script("eval.sh", "start/bash.sh", "bash.sh"), "init.bash", func(c *platform.Command, script string) {
			c.Args = []string{"--init-file", filepath.ToSlash(script), "-i"}
		}}
	case "zsh":
		return name, dialect{script("eval.sh", "zsh.zsh", "start/zsh.zsh"), ".zshenv", func(c *platform.Command, script string) {
			c.Env = redirect(c.Env, "ZDOTDIR", filepath.Dir(script))
			c.Args = loginArgs("-i")
		}}
	case "fish":
		return name, dialect{script("start/fish.fish", "fish.fish"), "init.fish", func(c *platform.Command, script string) {
			c.Env = platform.Env(c.Env).With("PORTHOLE_SCRIPT", script)
			c.Args = loginArgs("--init-command", "source $PORTHOLE_SCRIPT; set -e PORTHOLE_SCRIPT")
		}}
	case "dash", "sh", "ash", "ksh", "ksh93", "mksh":
		return "sh", dialect{script("eval.sh", "start/posix.sh", "posix.sh"), "init.sh", func(c *platform.Command, script string) {
			if name != "mksh" {
				script = "${PORTHOLE_DIR}/init.sh" // the others expand ENV once, which a path with "$" in it would not survive
			}
			c.Env = redirect(c.Env, "ENV", script)
			c.Args = []string{"-i"}
		}}
	case "tcsh":
		return name, dialect{script("start/tcsh.csh"), ".tcshrc", func(c *platform.Command, script string) {
			c.Env = redirect(c.Env, "HOME", filepath.Dir(script))
		}}
	case "nu":
		return name, dialect{script("start/nu.nu"), "", func(c *platform.Command, script string) {
			c.Args = []string{"--execute", script}
		}}
	case "xonsh":
		return name, dialect{script("start/xonsh.xsh"), "init.xsh", func(c *platform.Command, script string) {
			env := platform.Env(c.Env)
			config := cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Get("HOME"), ".config"))
			usual := []string{"/etc/xonsh/xonshrc", filepath.Join(config, "xonsh", "rc.xsh"), filepath.Join(env.Get("HOME"), ".xonshrc")}
			separator := string(filepath.ListSeparator)
			c.Env = env.With("XONSHRC", cmp.Or(env.Get("XONSHRC"), strings.Join(usual, separator))+separator+script)
		}}
	case "pwsh", "powershell":
		// Inline, because Windows PowerShell's default policy blocks script files.
		return "powershell", dialect{script("powershell.ps1"), "", func(c *platform.Command, script string) {
			c.Args = []string{"-NoLogo", "-NoExit", "-Command", script}
		}}
	}
	return "", dialect{}
}

// Integrate changes the command so that the shell prints marks, with files in the terminal's
// directory. For an unknown shell, or on failure, it changes nothing and returns no dialect.
func Integrate(c *platform.Command, dir string, keepsHistory bool) (name, secret string) {
	if strings.EqualFold(filepath.Base(c.Path), "cmd.exe") && runtime.GOOS == "windows" {
		return integrateCmd(c, dir)
	}
	name, d := dialectOf(c.Path)
	if name == "" {
		return "", ""
	}
	given := d.script
	if d.file != "" {
		if given = filepath.Join(dir, d.file); os.WriteFile(given, []byte(d.script), 0o600) != nil {
			return "", ""
		}
	}
	secret = rand.Text()[:16]
	env := platform.Env(c.Env).With("PORTHOLE_MARK", secret).With("PORTHOLE_DIR", filepath.ToSlash(dir))
	if needsLogin() {
		env = env.With("PORTHOLE_LOGIN", "1")
	}
	if keepsHistory {
		env = env.With("PORTHOLE_HISTORY", "1")
	}
	if hookFiles[name] != nil && startsTmux(readStartFiles(env)) {
		env = env.WithDefault("TMUX", "porthole") // until the first prompt
	}
	c.Env = env
	d.start(c, given)
	return name, secret
}

// needsLogin follows each system's own terminals. On Linux a login shell would replace the creator's
// PATH, so it is only for a creator that had none.
func needsLogin() bool { return runtime.GOOS != "linux" || os.Getenv("PATH") == "" }

func loginArgs(args ...string) []string {
	if needsLogin() {
		return append([]string{"-l"}, args...)
	}
	return args
}

// redirect points a variable at our script, which finds the user's value in PORTHOLE_USER_VALUE.
func redirect(env platform.Env, name, value string) platform.Env {
	if own, set := env.Lookup(name); set {
		env = env.With("PORTHOLE_USER_VALUE", own)
	}
	return env.With(name, value)
}
