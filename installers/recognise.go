package installers

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/installers/internal/configfile"
)

// commandLine returns an entry's command and arguments.
func commandLine(entry configfile.Object) []string {
	words, _ := entry["command"].([]any)
	if len(words) == 0 {
		program, _ := entry["command"].(string)
		args, _ := entry["args"].([]any)
		words = append([]any{program}, args...)
	}
	var line []string
	for _, word := range words {
		line = append(line, fmt.Sprint(word))
	}
	return line
}

// names returns the parts of a path or package, without versions and extensions. A package under
// somebody's npm scope has none: whatever it is called, it is another program.
func names(word string) []string {
	parts := strings.FieldsFunc(strings.ToLower(word), func(r rune) bool { return r == '/' || r == '\\' })
	for i, part := range parts {
		if part[0] == '@' {
			return nil
		}
		parts[i] = strings.ReplaceAll(part[:strings.IndexAny(part+"@", "@=.")], "_", "-")
	}
	return parts
}

// predecessor returns the program that an entry runs, if it is one of the two that Porthole replaces.
// A folder of that name counts only where it is run from, not where it is some other server's argument.
func predecessor(entry configfile.Object) string {
	line := commandLine(entry)
	for i, word := range line {
		candidates := names(word)
		runsFrom := i == 0 || slices.Contains([]string{".js", ".mjs", ".ts", ".py"}, path.Ext(word)) ||
			slices.Contains([]string{"--directory", "--project", "--from"}, line[i-1])
		if !runsFrom && len(candidates) != 1 {
			continue
		}
		for _, name := range slices.Backward(candidates) {
			switch name {
			case "persistent-terminal-mcp", "terminal-mcp":
				return name
			case "persistent-terminal-mcp-rest":
				return ""
			}
		}
	}
	return ""
}

// runsPorthole recognises an entry that was written by hand under another name.
func runsPorthole(entry configfile.Object) bool {
	for i, word := range commandLine(entry) {
		parts := names(word)
		if len(parts) == 1 && parts[0] == "porthole-mcp" ||
			i == 0 && len(parts) > 0 && slices.Contains([]string{"porthole", "porthole-mcp"}, parts[len(parts)-1]) {
			return true
		}
	}
	return false
}
