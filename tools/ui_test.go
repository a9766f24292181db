package tools

import (
	"strings"
	"testing"
)

func TestProgramWithoutPackageWebIsToldHowToGetThePage(t *testing.T) {
	service, err := New(Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	result, err := service.Call(t.Context(), "open_terminal_ui", nil)
	if err != nil || !result.IsError || !strings.HasPrefix(result.Text, "Error starting terminal UI: ") || !strings.Contains(result.Text, "web.Init") {
		t.Errorf("got %+v, %v", result, err)
	}
}
