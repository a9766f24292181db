package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// JSON allows comments and trailing commas. Of two members with one name the last counts, as in JavaScript.
var JSON Format = jsonFormat{}

type jsonFormat struct{}

// parseJSON parses a copy that has the same offsets, but none of the things that editors leave
// and hujson refuses: a legacy code page, bare CR line endings, a last comment with no line ending.
func parseJSON(text string) (hujson.Value, error) {
	masked := []byte(text)
	if strings.Contains(text[lineStart(text, len(text)):], "//") {
		masked = append(masked, '\n')
	}
	for i, r := range text {
		switch {
		case r == '\r' && !strings.HasPrefix(text[i:], "\r\n"):
			masked[i] = '\n'
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			masked[i] = '?'
		}
	}
	root, err := hujson.Parse(masked)
	if err != nil {
		return root, explainJSON(err)
	}
	if root.Value.Kind() != '{' {
		line := 1 + bytes.Count(masked[:root.StartOffset], []byte("\n"))
		return root, fmt.Errorf("line %d: the settings should be inside { and }", line)
	}
	return root, nil
}

// explainJSON leaves out a bad string's content, which may be a secret, and names the usual cause.
func explainJSON(err error) error {
	message := strings.TrimPrefix(err.Error(), "hujson: ")
	if place, _, found := strings.Cut(message, `invalid literal: "`); found {
		message = place + `a string is not closed on its line, or has a single \ where JSON needs \\`
	}
	if place, _, found := strings.Cut(message, `invalid character '\u00a0'`); found {
		message = place + noBreakSpace
	}
	return errors.New(strings.Replace(message, "unexpected EOF", "the file ends too early", 1))
}

// withRoot gives a text that is empty, or all comments, an object to hold settings.
func withRoot(text string) string {
	eol := lineEnding(text)
	completed := text
	if lineStart(text, len(text)) < len(text) {
		completed += eol
	}
	completed += "{}" + eol
	if _, err := parseJSON(completed); err != nil {
		return text
	}
	return completed
}

func (jsonFormat) decode(text string) (Object, error) {
	root, err := parseJSON(withRoot(text))
	if err != nil {
		return nil, err
	}
	root.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	var data Object
	err = decoder.Decode(&data)
	return data, err
}

// descend follows path from the root as far as it leads through objects, and returns what is left of it.
func descend(root hujson.Value, path []string) (hujson.Value, []string) {
	for len(path) > 1 {
		i := memberIndex(root, path[0])
		if i < 0 || members(root)[i].Value.Value.Kind() != '{' {
			break
		}
		root, path = members(root)[i].Value, path[1:]
	}
	return root, path
}

func members(object hujson.Value) []hujson.ObjectMember {
	return object.Value.(*hujson.Object).Members
}

func memberIndex(object hujson.Value, name string) int {
	for i, member := range slices.Backward(members(object)) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return i
		}
	}
	return -1
}

func (jsonFormat) set(text string, path []string, value Object) (string, error) {
	text = withRoot(text)
	root, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	object, rest := descend(root, path)
	compact, err := compactJSON(rest[1:], value)
	if err != nil {
		return "", err
	}
	style := styleOf(text, root)
	if i := memberIndex(object, rest[0]); i >= 0 {
		old := members(object)[i]
		if startsLine(text, old.Name.StartOffset) {
			compact = style.spread(compact, indentAt(text, old.Name.StartOffset))
		}
		return splice(text, span{old.Value.StartOffset, old.Value.EndOffset}, compact), nil
	}
	return appendMember(text, object, hujson.String(rest[0]), compact, style), nil
}

// appendMember adds a member after the object's last member and comments, laid out like its siblings.
func appendMember(text string, object hujson.Value, name []byte, value string, style jsonStyle) string {
	siblings := members(object)
	closing := object.EndOffset - 1
	at := len(strings.TrimRight(text[:closing], whitespace))
	outer := indentAt(text, object.StartOffset)
	indent := outer + style.unit
	if len(siblings) > 0 && startsLine(text, siblings[0].Name.StartOffset) {
		indent = indentAt(text, siblings[0].Name.StartOffset)
	}
	added := fmt.Sprintf("%s%s%s: %s", style.eol, indent, name, style.spread(value, indent))
	switch {
	case lineEnd(text, at) < closing:
		at = lineEnd(text, at)
	case len(siblings) == 0 && !style.oneLine:
		added += style.eol + outer
	default:
		added = fmt.Sprintf("%s:%s", name, value)
	}
	if len(siblings) == 0 {
		return splice(text, span{at, at}, added)
	}
	last := siblings[len(siblings)-1].Value
	if last.AfterExtra != nil { // the object has a trailing comma
		return splice(text, span{at, at}, added+",")
	}
	return splice(splice(text, span{at, at}, added), span{last.EndOffset, last.EndOffset}, ",")
}

func (jsonFormat) remove(text string, path []string) (string, error) {
	for {
		root, err := parseJSON(text)
		if err != nil {
			return "", err
		}
		object, rest := descend(root, path)
		i := memberIndex(object, rest[0])
		if len(rest) > 1 || i < 0 {
			return text, nil
		}
		text = removeMember(text, object, i)
	}
}

// removeMember takes out a member, one comma, and its lines unless they hold something else.
func removeMember(text string, object hujson.Value, i int) string {
	all := members(object)
	comma := func(i int) span {
		at := all[i].Value.EndOffset + len(all[i].Value.AfterExtra)
		return span{at, at + 1}
	}
	cut := span{all[i].Name.StartOffset, all[i].Value.EndOffset}
	closing := object.EndOffset - 1
	ownComma := i < len(all)-1 || all[i].Value.AfterExtra != nil
	if ownComma {
		text, closing = splice(text, comma(i), ""), closing-1
	}
	if inside := (span{object.StartOffset + 1, closing}); strings.Trim(text[inside.start:cut.start]+text[cut.end:closing], whitespace) == "" {
		return splice(text, inside, "")
	}
	if end := lineEnd(text, cut.end); startsLine(text, cut.start) && strings.Trim(text[cut.end:end], blanks) == "" {
		cut = span{len(withoutLineEnding(text[:lineStart(text, cut.start)])), end}
	}
	text = splice(text, cut, "")
	if !ownComma && i > 0 {
		text = splice(text, comma(i-1), "")
	}
	return text
}

// jsonStyle is how a file lays out its members.
type jsonStyle struct {
	eol, unit string
	oneLine   bool
}

func styleOf(text string, root hujson.Value) jsonStyle {
	style := jsonStyle{eol: lineEnding(text), unit: "  "}
	if all := members(root); len(all) > 0 {
		style.oneLine = lineEnd(text, root.StartOffset) >= root.EndOffset
		if first := all[0].Name.StartOffset; startsLine(text, first) {
			style.unit = strings.TrimPrefix(indentAt(text, first), indentAt(text, root.StartOffset))
		}
	}
	return style
}

func (s jsonStyle) spread(compact, indent string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(compact), indent, s.unit) != nil {
		return compact
	}
	return strings.ReplaceAll(out.String(), "\n", s.eol)
}

// compactJSON writes value inside one object for each name in path.
func compactJSON(path []string, value Object) (string, error) {
	var pairs []string
	for _, key := range orderedKeys(value) {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(value[key]); err != nil {
			return "", err
		}
		pairs = append(pairs, fmt.Sprintf("%s:%s", []byte(hujson.String(key)), strings.TrimSpace(out.String())))
	}
	text := "{" + strings.Join(pairs, ",") + "}"
	for _, name := range slices.Backward(path) {
		text = fmt.Sprintf("{%s:%s}", []byte(hujson.String(name)), text)
	}
	return text, nil
}

func jsonQuirks(text string) []Quirk {
	root, err := parseJSON(text)
	if err != nil || root.IsStandard() {
		return nil
	}
	var comments, commas bool
	for value := range root.All() {
		var inner hujson.Extra
		switch v := value.Value.(type) {
		case *hujson.Object:
			inner = v.AfterExtra
			commas = commas || len(v.Members) > 0 && v.Members[len(v.Members)-1].Value.AfterExtra != nil
		case *hujson.Array:
			inner = v.AfterExtra
			commas = commas || len(v.Elements) > 0 && v.Elements[len(v.Elements)-1].AfterExtra != nil
		}
		comments = comments || !inner.IsStandard() || !value.BeforeExtra.IsStandard() || !value.AfterExtra.IsStandard()
	}
	var quirks []Quirk
	if comments {
		quirks = append(quirks, Comments)
	}
	if commas {
		quirks = append(quirks, TrailingCommas)
	}
	return quirks
}
