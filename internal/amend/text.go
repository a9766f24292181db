package amend

import (
	"encoding/json"
	"strings"
)

// Text is Reply for the text of a tool's result. One that is a JSON object stays one, since programs parse it.
func Text(text, note string, notices []string) string {
	if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		var object strings.Builder
		encoder := json.NewEncoder(&object)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(Reply(json.RawMessage(text), note, notices)) // it is valid
		return strings.TrimSuffix(object.String(), "\n")
	}
	if text != "" && note != "" {
		text += "\n"
	}
	text += note
	for _, notice := range notices {
		text += "\n[notice] " + notice
	}
	return text
}
