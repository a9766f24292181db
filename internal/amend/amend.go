// Package amend adds to a reply of any type what every reply may have.
package amend

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Reply returns a JSON object with the note after its own, and with the notices. With neither, or for
// anything but an object, it returns the reply itself.
func Reply(reply any, note string, notices []string) any {
	if note == "" && len(notices) == 0 {
		return reply
	}
	data, _ := json.Marshal(reply) // a failure leaves nothing to decode
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var object map[string]any
	if decoder.Decode(&object) != nil || object == nil {
		return reply
	}
	if own, _ := object["note"].(string); note != "" {
		object["note"] = strings.TrimSpace(own + " " + note)
	}
	if len(notices) > 0 {
		object["notices"] = notices
	}
	return object
}
