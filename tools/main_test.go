package tools_test

import (
	"os"
	"testing"

	"github.com/porthole-mcp/porthole/tools"
)

func TestMain(m *testing.M) {
	tools.Init()
	os.Exit(m.Run())
}
