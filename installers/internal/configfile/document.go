// Package configfile changes one entry of somebody else's JSON or TOML file and keeps every other byte.
//
// Edits are splices into the original text. Each is parsed again and compared with what was there
// before, so a layout that the splicing gets wrong is refused instead of written.
package configfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Object is a JSON object or a TOML table. Its arrays are []any.
type Object = map[string]any

// Format is the syntax of a file: JSON or TOML.
type Format interface {
	decode(text string) (Object, error)
	set(text string, path []string, value Object) (string, error)
	remove(text string, path []string) (string, error)
}

// Document is the content of a config file.
type Document struct {
	format   Format
	encoding encoding
	text     string
	data     Object
}

// Parse reads a file's bytes. An error names the line and the cause.
func Parse(raw []byte, format Format) (*Document, error) {
	text, enc, err := decodeText(raw)
	if err != nil {
		return nil, err
	}
	data, err := format.decode(text)
	if err != nil {
		return nil, err
	}
	return &Document{format: format, encoding: enc, text: text, data: data}, nil
}

// Bytes returns the document in the encoding it came in.
func (d *Document) Bytes() []byte { return d.encoding.encode(d.text) }

// Object returns the object at path, or nil if there is none. The caller must not change it.
func (d *Document) Object(path ...string) (Object, error) {
	object := d.data
	for i, key := range path {
		switch child := object[key].(type) {
		case nil:
			return nil, nil
		case Object:
			object = child
		default:
			return nil, fmt.Errorf("%q should hold named settings, but holds %s", strings.Join(path[:i+1], "."), describe(child))
		}
	}
	return object, nil
}

// Set puts value at path, making the objects above it where they are missing.
func (d *Document) Set(path []string, value Object) error {
	parent, err := d.Object(path[:len(path)-1]...)
	if err != nil {
		return err
	}
	if same(parent[path[len(path)-1]], value) {
		return nil
	}
	text, err := d.format.set(d.text, path, value)
	if err != nil {
		return err
	}
	return d.accept(text, path, value)
}

// Remove takes out whatever is at path.
func (d *Document) Remove(path []string) error {
	parent, err := d.Object(path[:len(path)-1]...)
	if _, found := parent[path[len(path)-1]]; !found {
		return err
	}
	text, err := d.format.remove(d.text, path)
	if err != nil {
		return err
	}
	return d.accept(text, path, nil)
}

// accept takes the edited text if it differs from the old in nothing but the value at path.
func (d *Document) accept(text string, path []string, want Object) error {
	data, err := d.format.decode(text)
	if err == nil {
		edited := Document{format: d.format, encoding: d.encoding, text: text, data: data}
		got, err := edited.Object(path...)
		if err == nil && same(got, want) && same(without(data, path), without(d.data, path)) {
			*d = edited
			return nil
		}
	}
	return errors.New("its layout cannot be edited without disturbing other settings")
}

// without returns a copy of object that lacks path, and the objects that hold nothing else.
func without(object Object, path []string) Object {
	rest := Object{}
	maps.Copy(rest, object)
	delete(rest, path[0])
	if child, ok := object[path[0]].(Object); ok && len(path) > 1 {
		if child = without(child, path[1:]); len(child) > 0 {
			rest[path[0]] = child
		}
	}
	return rest
}

// same falls back on the printed form because TOML's nan is not equal to itself.
func same(a, b any) bool {
	return reflect.DeepEqual(a, b) || fmt.Sprintf("%#v", a) == fmt.Sprintf("%#v", b)
}

func describe(value any) string {
	switch value.(type) {
	case []any:
		return "a list"
	case string:
		return "a string"
	default:
		return fmt.Sprintf("the value %v", value)
	}
}

// orderedKeys puts what a reader looks for first, and the rest in alphabetical order.
func orderedKeys(object Object) []string {
	rank := func(key string) int { return -slices.Index([]string{"args", "command", "type"}, key) }
	return slices.SortedFunc(maps.Keys(object), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
}

// Quirk is a way of saving a file that this package takes and some programs do not.
type Quirk string

// The quirks, worded to follow "the file".
const (
	UTF16          Quirk = "is saved as UTF-16"
	ByteOrderMark  Quirk = "starts with a byte order mark"
	Comments       Quirk = "has comments"
	TrailingCommas Quirk = "has trailing commas"
)

// Quirks lists the document's departures from plain UTF-8 and standard JSON.
func (d *Document) Quirks() []Quirk {
	var quirks []Quirk
	if d.encoding.order != nil {
		quirks = append(quirks, UTF16)
	} else if d.encoding.mark {
		quirks = append(quirks, ByteOrderMark)
	}
	if d.format == JSON {
		quirks = append(quirks, jsonQuirks(d.text)...)
	}
	return quirks
}
