package wire

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// PathText writes each byte of a path that is not UTF-8 as \xNN, since JSON would lose it.
func PathText(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	var text strings.Builder
	for len(path) > 0 {
		r, size := utf8.DecodeRuneInString(path)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&text, `\x%02X`, path[0])
		} else {
			text.WriteString(path[:size])
		}
		path = path[size:]
	}
	return text.String()
}

// PathBytes undoes PathText.
func PathBytes(text string) string {
	return regexp.MustCompile(`\\x[89A-F][0-9A-F]`).ReplaceAllStringFunc(text, func(escape string) string {
		value, _ := strconv.ParseUint(escape[2:], 16, 8)
		return string([]byte{byte(value)})
	})
}
