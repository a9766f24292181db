package tools

import (
	"fmt"
	"regexp"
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
