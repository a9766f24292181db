package web

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
)

// schemas are the named shapes of replies.
type schemas map[string]node

// of describes what encoding/json makes of a type, and notes the named structs in it.
func (s schemas) of(t reflect.Type) node {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return s.of(t.Elem())
	case kind == reflect.String, t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), t.Implements(reflect.TypeFor[json.Marshaler]()):
		return node{"type": "string"} // in replies, only times marshal themselves
	case kind == reflect.Bool:
		return node{"type": "boolean"}
	case kind == reflect.Slice:
		return node{"type": "array", "items": s.of(t.Elem())}
	case kind != reflect.Struct:
		return node{"type": "integer"}
	case t.Name() == "":
		return s.ofStruct(t)
	}
	name := shapeName(t)
	if s[name] == nil {
		s[name] = s.ofStruct(t)
	}
	return node{"$ref": "#/components/schemas/" + name}
}

func shapeName(t reflect.Type) string { return strings.ToUpper(t.Name()[:1]) + t.Name()[1:] }

func (s schemas) ofStruct(t reflect.Type) node {
	properties := node{}
	var required []string
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		properties[name] = s.of(field.Type)
		if inOptionalPart := len(field.Index) > 1 && t.Field(field.Index[0]).Type.Kind() == reflect.Pointer; options != "" || inOptionalPart {
			continue
		}
		required = append(required, name)
		if field.Type.Kind() == reflect.Pointer {
			properties[name] = node{"anyOf": []any{properties[name], node{"type": "null"}}}
		}
	}
	return objectSchema(properties, required)
}

func objectSchema(properties node, required []string) node {
	schema := node{"type": "object", "properties": properties}
	if len(required) > 0 {
		schema["required"] = required
	}
	return schema
}
