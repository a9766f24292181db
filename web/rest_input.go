package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"
)

const maxBody = 10 << 20

// values are a request's arguments, as JSON would give them.
type values = map[string]any

func takesBody(method string) bool { return method == http.MethodPost || method == http.MethodPut }

// readValues returns the body of a method that has one, else the query.
func readValues(w http.ResponseWriter, r *http.Request) (values, error) {
	if !takesBody(r.Method) {
		return parseForm(r.URL.RawQuery)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, &restError{http.StatusRequestEntityTooLarge, "Request body too large",
			fmt.Sprintf("The body may have at most %d MB. Send the input in parts, or put it in a file.", maxBody>>20)}
	} else if err != nil {
		return nil, malformed("The body could not be read: %v.", err)
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	mediaType, _, _ := strings.Cut(strings.ToLower(r.Header.Get("Content-Type")), ";")
	switch mediaType, start := strings.TrimSpace(mediaType), bytes.TrimSpace(body); {
	case len(start) == 0:
		return values{}, nil
	case strings.HasSuffix(mediaType, "json") || start[0] == '{': // curl -d calls any body a form
		return parseJSON(body)
	case mediaType == "application/x-www-form-urlencoded":
		return parseForm(string(body))
	default:
		return nil, malformed("The body must be a JSON object or application/x-www-form-urlencoded; its Content-Type is %.100q.", mediaType)
	}
}

func malformed(format string, details ...any) error {
	return &restError{http.StatusBadRequest, "Malformed request", fmt.Sprintf(format, details...)}
}

func parseJSON(body []byte) (values, error) {
	// The decoder would replace such bytes, and a command would run that nobody sent.
	if !utf8.Valid(body) {
		return nil, malformed("The body is not valid UTF-8. Encode it as that.")
	}
	var parsed any
	err := json.Unmarshal(body, &parsed)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, malformed("The body is not valid JSON: %v, at byte %d.", err, syntax.Offset)
	} else if err != nil {
		return nil, malformed("The body is not valid JSON: %.200v.", err)
	}
	object, ok := parsed.(values)
	if !ok {
		return nil, malformed("The body must be a JSON object; got %.100s.", bytes.TrimSpace(body))
	}
	return object, nil
}

// parseForm reads a form or a query. A name that is repeated or ends in [] makes an array, and
// env[NAME] an object. Unlike url.ParseQuery it keeps a bare ; or %, which scripts send in commands.
func parseForm(form string) (values, error) {
	parsed := values{}
	for pair := range strings.SplitSeq(form, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name, value = unescapeForm(name), unescapeForm(value)
		if !utf8.ValidString(name) || !utf8.ValidString(value) {
			return nil, malformed("The field %.100q is not valid UTF-8. Encode it as that, and a percent sign as %%25.", name)
		}
		name, key, bracketed := strings.Cut(strings.TrimSuffix(name, "]"), "[")
		before, repeated := parsed[name]
		switch {
		case key != "":
			object, ok := before.(values)
			if !ok {
				object = values{}
			}
			object[key], parsed[name] = value, object
		case bracketed || repeated:
			list, ok := before.([]any)
			if !ok && repeated {
				list = []any{before}
			}
			parsed[name] = append(list, value)
		default:
			parsed[name] = value
		}
	}
	return parsed, nil
}

func unescapeForm(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return strings.ReplaceAll(text, "+", " ")
}
