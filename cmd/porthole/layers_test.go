package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/testkit"
)

const module = "github.com/porthole-mcp/porthole/"

// layers is the order of docs/architecture.md. Packages that are not named may be used by any layer
// that they do not reach above.
var layers = []string{"cmd", "web", "tools/mcpserver", "tools", "window", "capture", "platform"}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(pkg+"/", layer+"/") })
}

// productImports reads the imports of every system's files, by package.
func productImports(t *testing.T) map[string][]string {
	imports, root := map[string][]string{}, os.DirFS(testkit.Root(t))
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"node_modules", ".git", "testdata"}, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		for _, spec := range file.Imports {
			imports[path.Dir(name)] = append(imports[path.Dir(name)], strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module))
		}
		return err
	})
	if err != nil || !slices.Contains(imports["tools"], "capture") {
		t.Fatalf("the imports were not read: %v", err)
	}
	return imports
}

func TestImportsGoOneWay(t *testing.T) {
	imports := productImports(t)
	for pkg, direct := range imports {
		if pkg != "tools/mcpserver" && slices.ContainsFunc(direct, func(other string) bool { return strings.Contains(other, "/mcp-go") }) {
			t.Errorf("%s imports mcp-go", pkg)
		}
		seen := map[string]bool{}
		for queue := slices.Clone(direct); len(queue) > 0; queue = queue[1:] {
			other := queue[0]
			if seen[other] {
				continue
			}
			seen[other], queue = true, append(queue, imports[other]...)
			if at := layerOf(other); at >= 0 && at < layerOf(pkg) {
				t.Errorf("%s depends on %s, which is above it", pkg, other)
			}
		}
	}
}
