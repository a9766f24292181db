package desktop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
)

// Words are the values for a driver's command.
type Words struct {
	Relay           []string
	Size            capture.Size
	Script, Profile string
	Distro, User    string
}

// The script's path is an argument, and so is never parsed as AppleScript.
var itermArguments = []string{
	"-e", "on run argv",
	// Started by the next line, it would open a window of its own as well.
	"-e", `do shell script "open -g -b com.googlecode.iterm2 --args -OpenNoWindowsAtStartup YES"`,
	"-e", `tell application id "com.googlecode.iterm2" to create window with default profile command (item 1 of argv)`,
	"-e", "end run",
}

// Program is what must be installed for the driver to work, or "" if it needs only Porthole.
func (d Driver) Program() string {
	if program := cmp.Or(d.program, strings.Fields(d.command)[0]); program != "{relay}" {
		return program
	}
	return ""
}

// Uses reports whether the command has a word such as "{script}".
func (d Driver) Uses(word string) bool { return strings.Contains(d.command, word) }

// Argv returns the program and arguments that open the window.
func (d Driver) Argv(w Words) (argv []string, err error) {
	inWord := strings.NewReplacer("{cols}", strconv.Itoa(w.Size.Cols), "{rows}", strconv.Itoa(w.Size.Rows), "{script}", w.Script)
	for _, word := range strings.Fields(d.command) {
		filled := []string{inWord.Replace(word)}
		switch word {
		case "{relay}":
			if filled = w.Relay; d.Name == windowsTerminal {
				filled, err = forWindowsTerminal(w.Relay)
			}
		case "{profile}":
			filled = []string{w.Profile}
		case "{iterm}":
			filled = itermArguments
		case "{wsl}":
			filled, err = wslCommand(w.Distro, w.User)
		}
		if err != nil {
			return nil, err
		}
		argv = append(argv, filled...)
	}
	if d.program != "" {
		argv[0] = d.program
	}
	return argv, nil
}

// forWindowsTerminal escapes arguments for wt.exe, which splits commands at any semicolon. It then
// joins the arguments without escaping quotes and expands %NAME%, and neither can be prevented.
func forWindowsTerminal(args []string) ([]string, error) {
	line := strings.Join(args, " ")
	if strings.Count(line, "%") > 1 || strings.Contains(line, `"`) {
		return nil, errors.New(`it would alter the % or " in Porthole's paths`)
	}
	escaped := slices.Clone(args)
	for i, arg := range escaped {
		escaped[i] = strings.ReplaceAll(arg, ";", `\;`)
	}
	return escaped, nil
}

// wslCommand refuses names that need quoting: wsl.exe takes quotes as part of a name.
func wslCommand(distro, user string) ([]string, error) {
	command := []string{"wsl.exe"}
	for _, option := range [][2]string{{"--distribution", distro}, {"--user", user}} {
		if option[1] == "" {
			continue
		}
		if !IsPlain(option[1]) {
			return nil, fmt.Errorf("wsl.exe cannot be given %s %q through cmd.exe", option[0], option[1])
		}
		command = append(command, option[:]...)
	}
	return command, nil
}

// IsPlain reports whether the text is one unchanged word to sh, cmd.exe, wt.exe and their like.
func IsPlain(text string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	return text != "" && text[0] != '-' && strings.Trim(text, plain) == ""
}

// ShellScript returns a script that becomes the command.
func ShellScript(command []string) string {
	script := "#!/bin/sh\nexec"
	for _, arg := range command {
		script += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return script + "\n"
}

// TerminalProfile returns Terminal.app settings that run the script in place of a shell, show only
// the relay's title, and close the window without asking.
func TerminalProfile(plainScriptPath string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>name</key><string>Porthole</string>
	<key>type</key><string>Window Settings</string>
	<key>ProfileCurrentVersion</key><real>2.07</real>
	<key>CommandString</key><string>` + plainScriptPath + `</string>
	<key>RunCommandAsShell</key><true/>
	<key>shellExitAction</key><integer>1</integer>
	<key>warnOnShellCloseAction</key><integer>0</integer>
	<key>ShowActiveProcessInTitle</key><false/>
	<key>ShowDimensionsInTitle</key><false/>
	<key>ShowRepresentedURLInTitle</key><false/>
</dict>
</plist>
`
}
