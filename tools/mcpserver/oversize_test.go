package mcpserver

import (
	"bufio"
	"strings"
	"testing"
)

func TestAnOversizeRequestIsAnsweredByItsID(t *testing.T) {
	params := `"params":{"id":99,"text":"` + strings.Repeat("x", maxLine) + `","more":{"id":98}}`
	for id, request := range map[string]string{
		`7`:     `{"jsonrpc":"2.0","id":7,` + params + `}`,
		`"a-1"`: `{` + params + `, "id": "a-1", "jsonrpc":"2.0"}`,
		`null`:  `{` + params + `}`,
	} {
		var out strings.Builder
		line, err := lineReader{bufio.NewReader(strings.NewReader(request + "\n{}\n")), &out}.next()
		if string(line) != "{}\n" || err != nil || !strings.HasPrefix(out.String(), `{"jsonrpc":"2.0","id":`+id+`,"error"`) {
			t.Errorf("id %s: answered %s, then read %.20q, %v", id, out.String(), line, err)
		}
	}
}
