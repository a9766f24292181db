package repl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// scanner follows strings and brackets through lines of code. It is no parser: it only has to tell where
// a line end may be a statement's end.
type scanner struct {
	comment string      // starts one that lasts for the line
	pairs   [][2]string // open and close what may span lines; longest first

	closer string // of the string or comment that is open
	depth  int
	raw    bool // that string has an r before its quote
	joined bool // what was read last ended in a backslash
	remark bool // or in a comment
}

func (s *scanner) isOpen() bool { return s.closer != "" || s.depth > 0 || s.joined }

// take returns the line's last character that is outside strings and comments and is no space, or 0.
func (s *scanner) take(line string) (last byte) {
	defer s.endLine()
	return s.read(line)
}

func (s *scanner) endLine() {
	if s.remark = false; !s.joined && (s.closer == "'" || s.closer == `"`) {
		s.closer = "" // a syntax error, which is the REPL's to report
	}
}

// read is take for a part of a line.
func (s *scanner) read(text string) (last byte) {
	s.joined = false
	for i := 0; i < len(text) && !s.remark; i++ {
		c, rest := text[i], text[i:]
		pair := slices.IndexFunc(s.pairs, func(p [2]string) bool { return strings.HasPrefix(rest, p[0]) })
		switch {
		case c == '\\':
			i++
			s.joined = i == len(text)
		case s.closer != "":
			if strings.HasPrefix(rest, s.closer) {
				i, s.closer = i+len(s.closer)-1, ""
			}
		case strings.HasPrefix(rest, s.comment):
			s.remark = true
		case pair >= 0:
			s.raw = hasRawPrefix(text[:i])
			i, s.closer, last = i+len(s.pairs[pair][0])-1, s.pairs[pair][1], c
		case c == '\'' || c == '"':
			s.closer, s.raw, last = string(c), hasRawPrefix(text[:i]), c
		case c != ' ' && c != '\t':
			s.depth, last = max(s.depth+strings.Count("([{", string(c))-strings.Count(")]}", string(c)), 0), c
		}
	}
	return last
}

func hasRawPrefix(before string) bool {
	prefix := before[len(strings.TrimRightFunc(before, unicode.IsLetter)):]
	return slices.Contains([]string{"r", "rb", "br", "rf", "fr", "rt", "tr"}, strings.ToLower(prefix))
}

func pythonScanner() scanner {
	return scanner{comment: "#", pairs: [][2]string{{`"""`, `"""`}, {"'''", "'''"}}}
}

// spellTabs writes Python's tabs as spaces, or in a string as \t. The editor of 3.13 takes even a pasted one for completion.
func spellTabs(lines []string) (spelt []string, err error) {
	s := pythonScanner()
	for number, text := range lines {
		parts := strings.Split(text, "\t")
		for i, part := range parts {
			switch s.read(part); {
			case i == len(parts)-1:
			case s.closer == "":
				parts[i] += "    "
			case s.raw || s.joined:
				return nil, tabError(number + 1)
			default:
				parts[i] += `\t`
			}
		}
		s.endLine()
		spelt = append(spelt, strings.Join(parts, ""))
	}
	return spelt, nil
}

func tabError(line int) error {
	return fmt.Errorf(`nothing was sent: line %d has a tab, which this program's editor takes for completion. Use spaces, or \t in a string that is not raw`, line)
}

// keepRubyStrings refuses what an old irb would change: it indents the lines of a string, and completes at a tab.
func keepRubyStrings(lines []string) (kept []string, err error) {
	s, heredoc := scanner{comment: "#"}, regexp.MustCompile(`<<[-~]?['"]?[A-Z_]`)
	for number, text := range lines {
		if strings.Contains(strings.TrimLeft(text, " \t"), "\t") {
			return nil, tabError(number + 1)
		}
		if s.read(text); number+1 < len(lines) && (s.closer != "" || heredoc.MatchString(text)) {
			return nil, fmt.Errorf("nothing was sent: line %d starts a string of several lines, which this irb would indent. Put the code in a file and load that", number+1)
		}
		s.endLine()
		kept = append(kept, strings.ReplaceAll(text, "\t", "  "))
	}
	return kept, nil
}

// role is what a line of Python is to the statements around it.
type role int

const (
	within  role = iota // a later line of a statement, or a comment
	starts              // the first line of a statement at the top level
	spacing             // blank, and in no string or brackets
)

// scanPython returns each line's role, and whether the last statement could end there.
func scanPython(lines []string) (roles []role, complete bool) {
	s := pythonScanner()
	var decorated, wantsBody bool
	for _, text := range lines {
		r, code := within, strings.TrimSpace(text)
		switch {
		case s.isOpen():
		case code == "":
			r = spacing
		case code[0] != '#':
			word := text[:strings.IndexFunc(text+" ", func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })]
			if text[0] == code[0] && !decorated && !slices.Contains([]string{"else", "elif", "except", "finally"}, word) {
				r = starts
			}
			decorated = code[0] == '@'
		}
		if last := s.take(text); last != 0 {
			wantsBody = last == ':'
		}
		roles = append(roles, r)
	}
	return roles, !s.isOpen() && !decorated && !wantsBody
}

// isOpenJavaScript reports code that ends inside brackets, a template or a comment.
func isOpenJavaScript(lines []string) bool {
	s := scanner{comment: "//", pairs: [][2]string{{"/*", "*/"}, {"`", "`"}}}
	for _, text := range lines {
		s.take(text)
	}
	return s.isOpen()
}
