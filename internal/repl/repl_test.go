package repl

import (
	"strings"
	"testing"
)

func TestPlans(t *testing.T) {
	for _, c := range []struct {
		at         Sight
		code, want string // each step's text, with ? before one that only a continuation prompt gets
	}{
		{Sight{Before: ">>> "}, "def f():\n  a\n\n  b\nf()", "def f():|  a|  b|?|f()|?"},
		{Sight{Before: ">>> "}, "if a:\n  b\nelse:", "if a:|  b|else:"},
		{Sight{Before: ">>> "}, "s = '''a\n\nb'''", "s = '''a||b'''|?"},
		{Sight{Before: ">>> ", Pastes: true}, "if a:\n\tb('\t')", "if a:\n    b('\\t')|?"},
		{Sight{Before: ">>> ", Pastes: true}, "r'\t'", "refused"},
		{Sight{Before: "(gdb) "}, "next\n\nnext", "next|?|next"},
		{Sight{Before: "> ", Program: "node"}, "a\n.b()", ".editor|a\n.b()|\x04"},
		{Sight{Before: "> ", Program: "node"}, "[1,\n2,", "[1,|2,"},
		{Sight{Before: "> ", Program: "node menu.js"}, "a\nb", "unknown"},
		{Sight{Before: "irb(main):001:0> "}, "a\n\t.b\nc", "a\n  .b|c"},
		{Sight{Before: "irb(main):001:0> "}, "a = <<A\nb\nA", "refused"},
		{Sight{Before: "irb(main):001> ", Pastes: true}, "a = <<A\nb\nA", "a = <<A\nb\nA"},
	} {
		var steps []string
		switch block, err := Begin(c.code, c.at); {
		case err != nil:
			steps = []string{"refused"}
		case block == nil:
			steps = []string{"unknown"}
		default:
			for _, s := range block.Steps {
				steps = append(steps, map[stepKind]string{ifOpen: "?"}[s.Kind]+s.Text)
			}
		}
		if got := strings.Join(steps, "|"); got != c.want {
			t.Errorf("%q at %q: got %q, want %q", c.code, c.at.Before, got, c.want)
		}
	}
}
