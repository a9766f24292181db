package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"testing"
)

// recording is one side of real exchanges in version 1 of the protocol. Holders of that version may
// still be running, so the files never change; a later version adds its own.
func recording(t testing.TB, side string) []byte {
	data, err := os.ReadFile("testdata/v1-" + side + ".frames")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// recode passes a frame's payload through today's type for it.
func recode(kind Type, payload []byte) ([]byte, error) {
	message := map[Type]any{TypeHello: new(Hello), TypeRequest: new(Request), TypeReply: new(Reply), TypeSize: new(Size), TypeExit: new(Status)}[kind]
	if message == nil {
		return nil, errors.ErrUnsupported
	}
	if err := json.Unmarshal(payload, message); err != nil {
		return nil, err
	}
	return json.Marshal(message)
}

// includes reports whether a JSON value has all that an older one has.
func includes(now, then any) bool {
	old, isObject := then.(map[string]any)
	if !isObject {
		a, _ := json.Marshal(now)
		b, _ := json.Marshal(then)
		return bytes.Equal(a, b)
	}
	fields, _ := now.(map[string]any)
	for key, value := range old {
		if !includes(fields[key], value) {
			return false
		}
	}
	return true
}

func TestNothingInVersion1IsLost(t *testing.T) {
	seen := map[Type]bool{}
	for conn := over(bytes.NewBuffer(append(recording(t, "client"), recording(t, "holder")...))); ; {
		kind, payload, err := conn.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if seen[kind] = true; kind == TypeData || kind == TypeDetach {
			continue
		}
		var now, then any
		recoded, err := recode(kind, payload)
		if err = errors.Join(err, json.Unmarshal(recoded, &now), json.Unmarshal(payload, &then)); err != nil || !includes(now, then) {
			t.Errorf("%s\nbecame %s, %v", payload, recoded, err)
		}
	}
	for _, kind := range []Type{TypeHello, TypeRequest, TypeReply, TypeData, TypeSize, TypeExit, TypeDetach} {
		if !seen[kind] {
			t.Errorf("no frame has the type %c", kind)
		}
	}
}
