package installers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/installers/internal/clients"
	"github.com/porthole-mcp/porthole/installers/internal/configfile"
)

// wish is what every entry of one run should say.
type wish struct {
	command
	env configfile.Object
}

func parseEnv(pairs []string) (configfile.Object, error) {
	env := configfile.Object{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" || strings.ContainsAny(name, " \t\r\n") || !utf8.ValidString(pair) {
			return nil, fmt.Errorf("--env takes NAME=VALUE in UTF-8, such as PORTHOLE_TOOLS=core; got %q", pair)
		}
		env[name] = value
	}
	return env, nil
}

// entry builds Porthole's entry. Variables come from the desktop, the entries it replaces, its present
// entry and the command line, each overruling the one before. Whatever else the user added stays.
func (s system) entry(c clients.Client, w wish, present configfile.Object, replaced ...configfile.Object) configfile.Object {
	entry := configfile.Object{}
	maps.Copy(entry, c.Defaults)
	maps.Copy(entry, present)
	for _, remote := range []string{"url", "httpUrl", "serverUrl", "headers", "http_headers", "bearer_token_env_var"} {
		delete(entry, remote)
	}
	if _, has := entry["type"]; has || c.Type != "" {
		entry["type"] = cmp.Or(c.Type, "stdio")
	}
	args := []any{}
	for _, arg := range w.args {
		args = append(args, arg)
	}
	if c.Joined {
		entry["command"] = append([]any{w.program}, args...)
	} else {
		entry["command"], entry["args"] = w.program, args
	}

	env, desktop := s.carried(c.Desktop)
	var names []any
	for _, earlier := range append(replaced, present) {
		own, _ := earlier[c.EnvKey()].(configfile.Object)
		maps.Copy(env, own)
		listed, _ := earlier["env_vars"].([]any)
		names = union(names, listed)
	}
	maps.Copy(env, w.env)
	if len(env) > 0 {
		entry[c.EnvKey()] = env
	}
	if names = union(names, desktop); len(names) > 0 {
		entry["env_vars"] = names
	}
	return entry
}

func union(list, more []any) []any {
	for _, item := range more {
		if name, isName := item.(string); !isName || !slices.Contains(list, any(name)) {
			list = append(list, item)
		}
	}
	return list
}
