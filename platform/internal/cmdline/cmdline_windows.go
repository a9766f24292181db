// Package cmdline writes the command line and the environment block that Windows starts a program with.
package cmdline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// For returns the program to start and the one string that Windows gives it for arguments.
func For(path string, args []string) (program, line string, err error) {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".bat" || extension == ".cmd":
		system, _ := windows.GetSystemDirectory()
		program = filepath.Join(system, "cmd.exe")
		line, err = batchLine(path, args)
		return program, windows.EscapeArg(program) + " " + line, err
	case strings.EqualFold(filepath.Base(path), "cmd.exe"):
		return path, cmdLine(path, args), nil
	}
	return path, windows.ComposeCommandLine(append([]string{path}, args...)), nil
}

// cmdLine passes on what follows /c or /k as the command that it is: cmd.exe knows no \" escape.
func cmdLine(path string, args []string) string {
	at := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, "/c") || strings.EqualFold(arg, "/k") })
	if at < 0 || at == len(args)-1 {
		return windows.ComposeCommandLine(append([]string{path}, args...))
	}
	words := slices.Clone(args[at+1:])
	for i, word := range words {
		needsQuotes := word == "" || strings.ContainsAny(word, " \t") && !strings.Contains(word, `"`)
		if needsQuotes && (len(words) > 1 || namesFile(word)) {
			words[i] = `"` + word + `"`
		}
	}
	// With /s, cmd.exe takes off exactly the outer quotes.
	return windows.ComposeCommandLine(slices.Concat([]string{path}, args[:at], []string{"/s", args[at]})) + ` "` + strings.Join(words, " ") + `"`
}

func namesFile(word string) bool {
	info, err := os.Lstat(word)
	return err == nil && !info.IsDir()
}

// batchLine gives cmd.exe's arguments for running a batch file, in which each argument stays text.
func batchLine(path string, args []string) (string, error) {
	words := []string{quoteForBatch(path)}
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			return "", fmt.Errorf("%s is a batch file, which cannot take an argument with a line break", path)
		}
		if arg == "" || strings.ContainsFunc(arg, specialInBatch) {
			arg = quoteForBatch(arg)
		}
		words = append(words, arg)
	}
	return `/d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}

func specialInBatch(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`#$*+-./:?@\_`, r)
}

// quoteForBatch satisfies both cmd.exe and the program to which the batch file hands its arguments.
func quoteForBatch(arg string) string {
	var quoted strings.Builder
	backslashes := 0
	for _, r := range arg {
		switch r {
		case '"':
			quoted.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			// A command line has no escape for %. An empty slice of %cd% after it keeps it from starting a name.
			quoted.WriteString("%%cd:~,%")
		default:
			quoted.WriteRune(r)
		}
		if backslashes++; r != '\\' {
			backslashes = 0
		}
	}
	return `"` + quoted.String() + strings.Repeat(`\`, backslashes) + `"`
}

// EnvironmentBlock keeps the last value of each name, in the order that CreateProcess asks for.
func EnvironmentBlock(env []string) (*uint16, error) {
	name := func(entry string) string {
		// The directory of each drive is kept under a name such as "=C:".
		return strings.ToUpper(entry[:1+max(strings.IndexByte(entry[1:], '='), 0)])
	}
	sorted := slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return entry == "" })
	slices.Reverse(sorted)
	slices.SortStableFunc(sorted, func(a, b string) int { return strings.Compare(name(a), name(b)) })
	sorted = slices.CompactFunc(sorted, func(a, b string) bool { return name(a) == name(b) })
	if at := slices.IndexFunc(sorted, func(entry string) bool { return strings.Contains(entry, "\x00") }); at >= 0 {
		return nil, fmt.Errorf("the variable %q holds a NUL character", name(sorted[at]))
	}
	return &utf16.Encode([]rune(strings.Join(sorted, "\x00") + "\x00\x00"))[0], nil
}
