package tools

import (
	"bytes"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxPattern = 4096

func compilePattern(field, text string) (*regexp.Regexp, error) {
	if len(text) > maxPattern {
		return nil, fmt.Errorf("%s has %d bytes and the limit is %d", field, len(text), maxPattern)
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid pattern (%w). It takes RE2 syntax, with no lookaround or backreferences; "+
			`put \ before any of .*+?()[]{}|^$ to match it as text, and (?i) first to ignore case`, field, err)
	}
	return pattern, nil
}

// sieve finds the lines that a pattern could match. Searching for plain text is many times faster
// than running a pattern over every line.
type sieve struct {
	needles [][]byte // every match has one of them; none if the pattern gives no such promise
	fold    bool
	lowered []byte
}

func newSieve(pattern *regexp.Regexp) *sieve {
	s := &sieve{}
	tree, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil {
		return s
	}
	literals := required(tree)
	s.fold = slices.ContainsFunc(literals, func(l *syntax.Regexp) bool { return l.Flags&syntax.FoldCase != 0 })
	for _, literal := range literals {
		text := string(literal.Rune)
		if s.fold {
			if len(text) != utf8.RuneCountInString(text) {
				return &sieve{} // only ASCII is folded here
			}
			text = strings.ToLower(text)
		}
		s.needles = append(s.needles, []byte(text))
	}
	return s
}

// required returns literals of which every match has at least one.
func required(tree *syntax.Regexp) (literals []*syntax.Regexp) {
	switch tree.Op {
	case syntax.OpLiteral:
		return []*syntax.Regexp{tree}
	case syntax.OpCapture, syntax.OpPlus:
		return required(tree.Sub[0])
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if other := required(part); shortest(other) > shortest(literals) {
				literals = other
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			some := required(choice)
			if some == nil {
				return nil
			}
			literals = append(literals, some...)
		}
	}
	return literals
}

func shortest(literals []*syntax.Regexp) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b *syntax.Regexp) int { return len(a.Rune) - len(b.Rune) }).Rune)
}

// candidates visits the lines of a block that pass, each with its index in the block.
func (s *sieve) candidates(block []byte, visit func(index int64, line []byte)) {
	haystack := block
	if s.fold {
		s.lowered = append(s.lowered[:0], block...)
		for i, b := range s.lowered {
			if b-'A' < 26 {
				s.lowered[i] = b + 'a' - 'A'
			}
		}
		haystack = s.lowered
	}
	hits := slices.Repeat([]int{-1}, len(s.needles)) // where each needle next occurs
	var index int64
	for at := 0; at < len(block); index++ {
		if len(s.needles) > 0 {
			for i, needle := range s.needles {
				if hits[i] >= at {
					continue
				}
				if hits[i] = at + bytes.Index(haystack[at:], needle); hits[i] < at {
					hits[i] = len(block)
				}
			}
			hit := slices.Min(hits)
			if hit == len(block) {
				return
			}
			skipped := block[at:hit]
			index += int64(bytes.Count(skipped, []byte{'\n'}))
			at += bytes.LastIndexByte(skipped, '\n') + 1
		}
		line, _, _ := bytes.Cut(block[at:], []byte{'\n'})
		visit(index, line)
		at += len(line) + 1
	}
}
