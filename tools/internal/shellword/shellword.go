// Package shellword writes the few command lines that Porthole composes itself, so that text stays text in each shell.
package shellword

import (
	"fmt"
	"strings"
	"unicode"
)

// Shell is a dialect, as a terminal's record names it. Any that is unknown counts as POSIX.
type Shell string

const (
	fish       Shell = "fish"
	powerShell Shell = "powershell"
	cmd        Shell = "cmd"
	tcsh       Shell = "tcsh"
	nu         Shell = "nu"
	xonsh      Shell = "xonsh"
)

func isPlain(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:", r)
	})
}

func (s Shell) quote(word string) (string, error) {
	switch {
	case strings.ContainsFunc(word, unicode.IsControl), s == cmd && strings.ContainsAny(word, `"%`):
		return "", fmt.Errorf("%.100q cannot be typed as plain text in this shell", word)
	case s == cmd:
		return `"` + word + `"`, nil
	case s == nu:
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`, nil
	case s == tcsh:
		return "'" + strings.NewReplacer("'", `'\''`, "!", `\!`).Replace(word) + "'", nil
	case s == xonsh: // which expands variables in a plain string
		return "@('" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(word) + "')", nil
	case s == fish:
		return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(word) + "'", nil
	case s == powerShell: // which takes typographic quotes for its own
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'", nil
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'", nil
}

// Join is the line that runs a program with those arguments.
func (s Shell) Join(words []string) (line string, err error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		// PowerShell cuts a bare -a.b or -a:b in two.
		if quoted[i] = word; isPlain(word) && (s != powerShell || word[0] != '-' || !strings.ContainsAny(word, ".:")) {
			continue
		}
		if quoted[i], err = s.quote(word); err != nil {
			return "", err
		}
	}
	if line = strings.Join(quoted, " "); s == powerShell && strings.HasPrefix(line, "'") {
		line = "& " + line
	} else if s == nu {
		line = "^" + line
	}
	return line, nil
}

// Cd is the line that goes to an absolute directory.
func (s Shell) Cd(dir string) (string, error) {
	quoted, err := s.quote(dir)
	switch s {
	case cmd:
		return "cd /d " + quoted, err
	case powerShell:
		return "Set-Location -LiteralPath " + quoted, err
	}
	return "cd " + quoted, err
}

// Export is the line that sets a variable, whose name must be letters, digits and underscores.
func (s Shell) Export(name, value string) (string, error) {
	if s == cmd {
		quoted, err := s.quote(name + "=" + value)
		return "set " + quoted, err
	}
	quoted, err := s.quote(value)
	switch s {
	case tcsh:
		return "setenv " + name + " " + quoted, err
	case nu:
		return "$env." + name + " = " + quoted, err
	case xonsh:
		return "$" + name + " = " + strings.TrimPrefix(quoted, "@"), err
	case fish:
		return "set -gx " + name + " " + quoted, err
	case powerShell:
		return "$env:" + name + " = " + quoted, err
	}
	return "export " + name + "=" + quoted, err
}
