package configfile

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

var (
	place = []string{"s", "p"}
	entry = Object{"command": "x"}
)

type layout struct {
	name, before, after string
	removed             string // what removing the entry again leaves, if not the text before
}

var jsonLayouts = []layout{
	{"empty file", "", "{\n  \"s\": {\n    \"p\": {\n      \"command\": \"x\"\n    }\n  }\n}\n", "{\n  \"s\": {}\n}\n"},
	{"only a comment", "// hi", "// hi\n{\n  \"s\": {\n    \"p\": {\n      \"command\": \"x\"\n    }\n  }\n}\n", "// hi\n{\n  \"s\": {}\n}\n"},
	{"one line", `{"s":{"a":1}}`, `{"s":{"a":1,"p":{"command":"x"}}}`, ""},
	{"one line, no servers", `{"s":{}}`, `{"s":{"p":{"command":"x"}}}`, ""},
	{"tabs and CRLF", "{\r\n\t\"s\": {}\r\n}", "{\r\n\t\"s\": {\r\n\t\t\"p\": {\r\n\t\t\t\"command\": \"x\"\r\n\t\t}\r\n\t}\r\n}", ""},
	{"bare CR", "{\r \"s\": {\r  \"a\": 1 // c\r }\r}", "{\r \"s\": {\r  \"a\": 1, // c\r  \"p\": {\r   \"command\": \"x\"\r  }\r }\r}", ""},
	{"comment after the last member", "{\n \"s\": {\n  \"a\": 1 // c \n  // d\n\n }\n} // e", "{\n \"s\": {\n  \"a\": 1, // c \n  // d\n  \"p\": {\n   \"command\": \"x\"\n  }\n\n }\n} // e", ""},
	{"trailing commas", "{\n \"s\": {\n  \"a\": 1,\n },\n}", "{\n \"s\": {\n  \"a\": 1,\n  \"p\": {\n   \"command\": \"x\"\n  },\n },\n}", ""},
	{"legacy code page", "{\"s\":{\"caf\xe9\":1/*\xe9*/}}", "{\"s\":{\"caf\xe9\":1,/*\xe9*/\"p\":{\"command\":\"x\"}}}", ""},
	{"numbers keep their spelling", `{"n":1.0e2,"s":{"a":12345678901234567890}}`, `{"n":1.0e2,"s":{"a":12345678901234567890,"p":{"command":"x"}}}`, ""},
	{"null", `{"s":null}`, `{"s":{"p":{"command":"x"}}}`, `{"s":{}}`},
	{"the last of two counts", `{"s":{"a":1},"s":{}}`, `{"s":{"a":1},"s":{"p":{"command":"x"}}}`, ""},
	{"our entry twice", `{"s":{"p":1,"a":2,"p":3}}`, `{"s":{"p":1,"a":2,"p":{"command":"x"}}}`, `{"s":{"a":2}}`},
	{"our entry first", "{\"s\": {\n  // c\n  \"p\": {},\n  \"a\": 1\n}}", "{\"s\": {\n  // c\n  \"p\": {\n    \"command\": \"x\"\n  },\n  \"a\": 1\n}}", "{\"s\": {\n  // c\n  \"a\": 1\n}}"},
}

var tomlLayouts = []layout{
	{"empty file", "", "[s.p]\ncommand = 'x'\n", ""},
	{"CRLF", "a = 1 # c\r\n", "a = 1 # c\r\n\r\n[s.p]\r\ncommand = 'x'\r\n", ""},
	{"no last line ending", "a = nan", "a = nan\n\n[s.p]\ncommand = 'x'", ""},
	{"a header inside a string", "a = '''\n[s.p]\n'''\n", "a = '''\n[s.p]\n'''\n\n[s.p]\ncommand = 'x'\n", ""},
	{"in place", "a = 1\n\n[s.\"p\"]\nargs = [\n 1,\n]\n\n# next\n[s.q]\n\n[s.p.env]\nA = 'b'\n", "a = 1\n\n[s.p]\ncommand = 'x'\n\n# next\n[s.q]\n", "a = 1\n\n# next\n[s.q]\n"},
	{"dotted keys", "s.p.command = 'y'\ns.q.command = 'z'\n", "s.q.command = 'z'\n\n[s.p]\ncommand = 'x'\n", "s.q.command = 'z'\n"},
	{"inline entry", "[s]\np = { command = 'y' }\nq = {}\n", "[s]\nq = {}\n\n[s.p]\ncommand = 'x'\n", "[s]\nq = {}\n"},
	{"inline servers", "s = { q = {} }\n", "s = {p = {command = 'x'}, q = {} }\n", ""},
	{"inline servers, ours last", "s = { q = {}, p.a = 1 }\n", "s = {p = {command = 'x'}, q = {} }\n", "s = { q = {} }\n"},
	{"empty inline servers", "s = {}\n", "s = {p = {command = 'x'}}\n", ""},
}

func mustParse(t *testing.T, raw []byte, format Format) *Document {
	t.Helper()
	doc, err := Parse(raw, format)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestEditsKeepEveryOtherByte(t *testing.T) {
	encodings := []encoding{{}, {mark: true}, {binary.LittleEndian, true}, {binary.BigEndian, true}, {binary.LittleEndian, false}}
	for format, layouts := range map[Format][]layout{JSON: jsonLayouts, TOML: tomlLayouts} {
		for _, l := range layouts {
			t.Run(l.name, func(t *testing.T) {
				if l.removed == "" {
					l.removed = l.before
				}
				for _, enc := range encodings {
					if l.before == "" && !enc.mark && enc.order != nil {
						continue
					}
					doc := mustParse(t, enc.encode(l.before), format)
					if err := doc.Set(place, entry); err != nil || !bytes.Equal(doc.Bytes(), enc.encode(l.after)) {
						t.Fatalf("set: %v\n got %q\nwant %q", err, doc.Bytes(), enc.encode(l.after))
					}
					if err := doc.Remove(place); err != nil || !bytes.Equal(doc.Bytes(), enc.encode(l.removed)) {
						t.Fatalf("remove: %v\n got %q\nwant %q", err, doc.Bytes(), enc.encode(l.removed))
					}
				}
			})
		}
	}
}

func TestNotepadsUnicode(t *testing.T) {
	doc := mustParse(t, []byte("\xff\xfe{\x00\"\x00\x3d\xd8\x00\xde\"\x00:\x00{\x00}\x00}\x00"), JSON)
	if object, _ := doc.Object("😀"); object == nil {
		t.Errorf("read %v", doc.data)
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{JSON, "{\n\"a\": 1\n\"b\": 2}", `line 3, column 1: invalid character '"' after object value`},
		{JSON, "{\n\"a\": \"C:\\Users\\secret\"}", `line 2, column 6: a string is not closed on its line, or has a single \ where`},
		{JSON, "{\n“a”: 1}", "line 2, column 1: invalid character '“'"},
		{JSON, "{\"a\": {", "line 1, column 8: parsing value: the file ends too early"},
		{JSON, "\n[]", "line 2: the settings should be inside { and }"},
		{JSON, "\xff\xfe{\x00}", "neither UTF-8 nor whole UTF-16"},
		{JSON, "\xff\xfe\x00\x00{\x00\x00\x00", "neither UTF-8 nor whole UTF-16"},
		{TOML, "a = 1\rb = 2\r", "lines end in CR alone"},
		{TOML, "a = 1\nb\u00a0= 2", "line 2, column 2: a no-break space"},
		{JSON, "{\n\u00a0\"a\": 1}", "line 2, column 1: a no-break space"},
		{TOML, "a = 1\nb = \n", "line 2"},
		{TOML, "[a]\n[b]\n[a]\n", "line 3"},
	} {
		if _, err := Parse([]byte(c.text), c.format); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestServersOfTheWrongTypeAreNotOverwritten(t *testing.T) {
	for format, text := range map[Format]string{JSON: `{"s":[1]}`, TOML: "[[s]]\n"} {
		doc := mustParse(t, []byte(text), format)
		if err := doc.Set(place, entry); err == nil || !strings.Contains(err.Error(), "holds a list") || string(doc.Bytes()) != text {
			t.Errorf("%q: %v, %q", text, err, doc.Bytes())
		}
	}
}

func TestAnEditThatDisturbsOtherSettingsIsRefused(t *testing.T) {
	doc := mustParse(t, []byte(`{"a":1}`), JSON)
	if doc.accept(`{"a":2,"s":{"p":{"command":"x"}}}`, place, entry) == nil {
		t.Error("accepted")
	}
}

func TestQuirks(t *testing.T) {
	for text, want := range map[string][]Quirk{
		`{"a":"//,}"}`:       nil,
		"\uFEFF{/**/}":       {ByteOrderMark, Comments},
		`{"a":[1,]}`:         {TrailingCommas},
		"\xff\xfe{\x00}\x00": {UTF16},
	} {
		if got := mustParse(t, []byte(text), JSON).Quirks(); !slices.Equal(got, want) {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func FuzzJSON(f *testing.F) { fuzzEdits(f, JSON, jsonLayouts) }
func FuzzTOML(f *testing.F) { fuzzEdits(f, TOML, tomlLayouts) }

// Whatever parses must take an entry by insertion alone, and give it up again.
func fuzzEdits(f *testing.F, format Format, seeds []layout) {
	for _, l := range seeds {
		f.Add([]byte(l.before), `C:\a b\"it's".exe`)
		f.Add(encoding{binary.LittleEndian, true}.encode(l.after), "é\n<&>\u2028")
	}
	f.Fuzz(func(t *testing.T, raw []byte, command string) {
		doc, err := Parse(raw, format)
		if err != nil {
			return
		}
		if !bytes.Equal(doc.Bytes(), raw) {
			t.Fatalf("reading alone gave %q", doc.Bytes())
		}
		servers, err := doc.Object("s")
		if err != nil {
			return
		}
		_, replaces := servers["p"]
		_, named := doc.data["s"]
		command = strings.ToValidUTF8(command, "?")
		if err := doc.Set(place, Object{"command": command, "env": Object{command: command}}); err != nil {
			t.Fatalf("set: %v", err)
		}
		if !replaces && (servers != nil || !named) && !isSubsequence(raw, doc.Bytes()) {
			t.Fatalf("bytes were lost: %q", doc.Bytes())
		}
		doc = mustParse(t, doc.Bytes(), format)
		if got, _ := doc.Object(place...); got["command"] != command {
			t.Fatalf("read back %q", got)
		}
		if err := doc.Remove(place); err != nil {
			t.Fatalf("remove: %v", err)
		}
	})
}

func isSubsequence(part, whole []byte) bool {
	for _, b := range whole {
		if len(part) > 0 && part[0] == b {
			part = part[1:]
		}
	}
	return len(part) == 0
}
