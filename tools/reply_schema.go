package tools

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// OutputSchema returns the JSON Schema of the tool's structured results, or nil if some of them have none.
func (t Tool) OutputSchema() map[string]any {
	if !isCore(t) {
		return nil
	}
	shape := shapeOf(t.reply())
	if slices.Contains([]string{"terminal_send_input", "terminal_get_output", "terminal_close"}, t.Name) {
		shape = shape.or(shapeOf(reflect.TypeFor[refusal]()))
	}
	shape.properties["notices"], shape.properties["note"] = schemaOf(reflect.TypeFor[[]string]()), schemaOf(reflect.TypeFor[string]())
	return shape.schema()
}

// reply is the type of a success, for the tools whose functions do not return it.
func (t Tool) reply() reflect.Type {
	switch t.Name {
	case "terminal_create_or_get":
		return reflect.TypeFor[Session]()
	case "terminal_send_input":
		return reflect.TypeFor[Answered]()
	case "terminal_get_output":
		return reflect.TypeFor[Output]()
	case "terminal_screen":
		return reflect.TypeFor[Screen]()
	case "terminal_list":
		return reflect.TypeFor[Listing]()
	case "terminal_close":
		return reflect.TypeOf(struct {
			Success bool   `json:"success"`
			Message string `json:"message"`
		}{})
	}
	return t.returns
}

// shape is what encoding/json makes of a struct. It forbids no key, since clients refuse a result that
// departs from its schema, and keep a schema past an upgrade.
type shape struct {
	properties map[string]any
	required   []string
}

func shapeOf(t reflect.Type) shape {
	s := shape{properties: map[string]any{}}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Pointer:
			s.embed(shape{properties: shapeOf(field.Type.Elem()).properties})
		case field.Anonymous && name == "":
			s.embed(shapeOf(field.Type))
		case name != "" && name != "-":
			property := schemaOf(field.Type)
			if s.properties[name] = property; options != "" {
				continue
			}
			s.required = append(s.required, name)
			if kind := field.Type.Kind(); kind == reflect.Pointer || kind == reflect.Slice {
				property["type"] = []any{property["type"], "null"}
			}
		}
	}
	return s
}

func (s *shape) embed(inner shape) {
	maps.Copy(s.properties, inner.properties)
	s.required = append(s.required, inner.required...)
}

// or is one shape that fits both, as an output schema must be a single object.
func (s shape) or(other shape) shape {
	maps.Copy(s.properties, other.properties)
	s.required = slices.DeleteFunc(s.required, func(name string) bool { return !slices.Contains(other.required, name) })
	return s
}

func (s shape) schema() map[string]any {
	schema := map[string]any{"type": "object", "properties": s.properties}
	if len(s.required) > 0 {
		schema["required"] = slices.Compact(slices.Sorted(slices.Values(s.required)))
	}
	return schema
}

func schemaOf(t reflect.Type) map[string]any {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return schemaOf(t.Elem())
	case kind == reflect.String || t == reflect.TypeFor[time.Time]():
		return map[string]any{"type": "string"}
	case kind == reflect.Struct:
		return shapeOf(t).schema()
	case kind == reflect.Slice:
		return map[string]any{"type": "array", "items": schemaOf(t.Elem())}
	case kind == reflect.Bool:
		return map[string]any{"type": "boolean"}
	}
	return map[string]any{"type": "integer"}
}
