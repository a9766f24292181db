package tools_test

import (
	"os"
	"testing"

	"github.com/porthole-mcp/porthole/tools"
)

func TestMain(m *testing.M) {
	tools.Init()
	_ = os.Setenv("PORTHOLE_TERMINAL", "none") // no window on a developer's desktop
	_ = os.Setenv("PORTHOLE_NOTIFY", "off")
	os.Exit(m.Run())
}
