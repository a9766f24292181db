package repl

import (
	"slices"
	"strings"
)

// step is one input. It has a JSON form, as a block may outlast the process that began it.
type step struct {
	Kind stepKind `json:"kind"`
	Text string   `json:"text,omitempty"`
	Line int      `json:"line,omitempty"` // of the block, from 1, before which all has been sent; 0 if the step is only ours
}

type stepKind string

const (
	line stepKind = "line" // text and Enter, at either prompt
	// ifOpen is the same only at a continuation prompt. It ends a Python block; at gdb's own prompt, it would repeat the last command.
	ifOpen     stepKind = "if open"
	draft      stepKind = "draft"       // text with no Enter
	submit     stepKind = "submit"      // the key that ends a draft, once that is drawn
	editorText stepKind = "editor text" // lines for node's editor, once that has opened
)

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// typeLines is for a REPL that tells by itself where a statement ends. A paste would not do: its own
// commands, such as \d or .mode, would take the next lines for arguments.
func typeLines(lines []string, _ Sight) (steps []step) {
	for i, text := range lines {
		kind := line
		if isBlank(text) {
			kind = ifOpen
		}
		steps = append(steps, step{kind, text, i + 1})
	}
	return steps
}

// asOne puts the whole block in the editor, which then runs it as one statement.
func asOne(lines []string) []step { return []step{{line, strings.Join(lines, "\n"), 1}} }

// pastePython presses Enter a second time if the editor wants to know that the block is over.
func pastePython(lines []string, _ Sight) []step {
	if _, complete := scanPython(lines); complete {
		return append(asOne(lines), step{Kind: ifOpen})
	}
	return asOne(lines)
}

// typePython is for the old REPL, where a blank line ends a block, and nothing else does.
func typePython(lines []string, _ Sight) (steps []step) {
	roles, complete := scanPython(lines)
	for i, text := range lines {
		if roles[i] == starts && len(steps) > 0 {
			steps = append(steps, step{Kind: ifOpen})
		}
		if roles[i] != spacing {
			steps = append(steps, step{line, text, i + 1})
		}
	}
	if complete {
		steps = append(steps, step{Kind: ifOpen})
	}
	return steps
}

// editJavaScript uses node's .editor. Line by line, a statement would run before its "else" or its ".then()" has come.
func editJavaScript(lines []string, at Sight) []step {
	ownCommand := func(text string) bool {
		first, _, _ := strings.Cut(text, " ")
		return slices.Contains([]string{".break", ".clear", ".editor", ".exit", ".help", ".load", ".save"}, first)
	}
	// The editor would reject an incomplete block, rather than wait for the rest.
	if len(lines) == 1 || slices.ContainsFunc(lines, ownCommand) || isOpenJavaScript(lines) {
		return typeLines(lines, at)
	}
	return []step{{line, ".editor", 1}, {editorText, strings.Join(lines, "\n"), 1}, {submit, ctrlD, 1}}
}

func pasteRuby(lines []string, _ Sight) []step { return asOne(lines) }

// typeRuby keeps a line that starts with a dot together with the one before, as irb joins them only if they come at once.
func typeRuby(lines []string, at Sight) (steps []step) {
	for _, s := range typeLines(lines, at) {
		text := strings.TrimSpace(s.Text)
		if last := len(steps) - 1; last >= 0 && steps[last].Kind == line && (strings.HasPrefix(text, ".") || strings.HasPrefix(text, "&.")) {
			steps[last].Text += "\n" + s.Text
		} else {
			steps = append(steps, s)
		}
	}
	return steps
}
