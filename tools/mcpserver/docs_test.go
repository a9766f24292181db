//go:build unix

package mcpserver_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
	"github.com/porthole-mcp/porthole/tools"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/tools.md")

const (
	regenerate = "go test ./tools/mcpserver -run Reference -update"
	marker     = "<!-- The rest is generated from the schemas: " + regenerate + " -->\n"
)

// glossary explains the arguments that a model needs no words for.
var glossary = map[string]string{
	"session_id": "Id or name", "terminalId": "Id or name", "max_chars": "Limit on the output's size",
	"wait_for_port": "Return when this TCP port listens", "rows": "With `cols`",
}

func TestToolReferenceIsUpToDate(t *testing.T) {
	t.Setenv("PORTHOLE_TOOLS", "all")
	service, err := tools.New(tools.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(testkit.Root(t), "docs", "tools.md")
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	written, _, _ := strings.Cut(string(page), marker)
	want := written + marker
	for _, tool := range service.Tools() {
		if want += toolSection(t, tool); !strings.Contains(written, "[`"+tool.Name+"`](#"+tool.Name+")") {
			t.Errorf("the table of results lacks %s", tool.Name)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("docs/tools.md is out of date; run: %s", regenerate)
	}
}

func toolSection(t *testing.T, tool tools.Tool) string {
	section := fmt.Sprintf("\n### %s\n\n%s\n", tool.Name, tool.Description)
	var hints []string
	for hint, set := range map[string]bool{"read-only": tool.ReadOnly, "destructive": tool.Destructive, "idempotent": tool.Idempotent, "open world": tool.OpenWorld} {
		if set {
			hints = append(hints, hint)
		}
	}
	if slices.Sort(hints); hints != nil {
		section += "Hints: " + strings.Join(hints, ", ") + ".\n"
	}
	schema := tool.Schema()
	properties := schema["properties"].(object)
	required, _ := schema["required"].([]string)
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(properties)), func(name string) bool { return slices.Contains(required, name) })
	section += "\n| Argument | Type | Meaning |\n|---|---|---|\n"
	for _, name := range slices.Concat(required, optional) {
		property := properties[name].(object)
		kind := property["type"].(string)
		if choices, ok := property["enum"].([]string); ok {
			kind = "`" + strings.Join(choices, "`, `") + "`"
		}
		if slices.Contains(required, name) {
			kind += ", required"
		}
		meaning, _ := property["description"].(string)
		if meaning = cmp.Or(meaning, glossary[name]); meaning == "" {
			t.Errorf("nothing explains %s of %s", name, tool.Name)
		}
		section += fmt.Sprintf("| `%s` | %s | %s |\n", name, kind, strings.ReplaceAll(meaning, "|", `\|`))
	}
	return section
}
