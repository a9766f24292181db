package args

import "reflect"

// Schema returns the JSON Schema of a request struct. Each property has one plain type, since some
// clients refuse unions and references.
func Schema(request reflect.Type) map[string]any {
	properties := map[string]any{}
	var required []string
	for _, f := range fieldsOf(request) {
		property := map[string]any{"type": "integer"}
		switch f.kind {
		case reflect.String:
			property["type"] = "string"
		case reflect.Bool:
			property["type"] = "boolean"
		case reflect.Slice:
			property["type"], property["items"] = "array", map[string]any{"type": "string"}
		case reflect.Map:
			property["type"], property["additionalProperties"] = "object", map[string]any{"type": "string"}
		}
		if f.desc != "" {
			property["description"] = f.desc
		}
		if f.enum != nil {
			property["enum"] = f.enum
		}
		if properties[f.name] = property; f.required {
			required = append(required, f.name)
		}
	}
	schema := map[string]any{"type": "object", "properties": properties}
	if required != nil {
		schema["required"] = required
	}
	return schema
}
