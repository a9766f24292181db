package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// load reads settings from nothing but a home folder and the given NAME=value entries.
func load(t *testing.T, entries ...string) (Settings, error) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" {
			t.Setenv(name, "")
		}
	}
	for _, entry := range append([]string{"HOME=" + home, "USERPROFILE=" + home}, entries...) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	return Load()
}

var home, _ = filepath.Abs("/people/me")

func TestDefaults(t *testing.T) {
	s, err := load(t, "TMPDIR=/other", "XDG_RUNTIME_DIR=/other", "XDG_STATE_HOME=/other")
	if err != nil || s.Home != filepath.Join(home, ".porthole") || !s.Persist || s.KillOnWindowClose ||
		s.HistoryBytes != 256<<20 || s.MaxBufferLines != 10000 || s.SessionTimeout != 24*time.Hour ||
		s.AuthOff || s.AutoStartREST || s.RESTHost != "localhost" || s.WebHost != "localhost" {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestValuesAsPeopleWriteThem(t *testing.T) {
	s, err := load(t, "PORTHOLE_HOME=~/state", "PORTHOLE_PERSIST= No ", "PORTHOLE_ON_WINDOW_CLOSE=KILL", "PORTHOLE_HISTORY_MB=0",
		"MAX_BUFFER_SIZE=0", "SESSION_TIMEOUT=1500", "MCP_DEBUG=1", "PORTHOLE_ALLOWED_HOSTS=a.test, b.test,")
	if err != nil || s.Home != filepath.Join(home, "state") || s.Persist || !s.KillOnWindowClose || s.HistoryBytes != 0 ||
		s.MaxBufferLines != 10000 || s.SessionTimeout != 1500*time.Millisecond || !s.Debug || strings.Join(s.AllowedHosts, "|") != "a.test|b.test" {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestEachBadValueIsNamedAndKeepsItsDefault(t *testing.T) {
	defaults, _ := load(t)
	bad := []string{
		"PORTHOLE_PERSIST=maybe", "PORTHOLE_AUTH=false", "PORTHOLE_ON_WINDOW_CLOSE=close", "PORTHOLE_HISTORY_MB=-1",
		"MAX_BUFFER_SIZE=1e4", "SESSION_TIMEOUT=9223372036854775807", "REST_PORT=65536", "WEB_UI_PORT=http",
	}
	s, err := load(t, bad...)
	if err == nil || !reflect.DeepEqual(s, defaults) {
		t.Fatalf("%+v, %v", s, err)
	}
	for _, entry := range bad {
		if want := strings.Replace(entry, "=", `="`, 1) + `" is not valid: it takes `; !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %q", want, err)
		}
	}
}

func TestExpandHome(t *testing.T) {
	_, _ = load(t)
	for path, want := range map[string]string{"~": home, "~/a": filepath.Join(home, "a"), "~other/a": "~other/a", "a/~": "a/~", "": ""} {
		if got := ExpandHome(path); got != want {
			t.Errorf("ExpandHome(%q) = %q, want %q", path, got, want)
		}
	}
}
