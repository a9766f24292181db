package window

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// linuxOrder puts the person's choice first, then the desktop's own terminal, then the rest.
func (d desktop) linuxOrder() []driver {
	if !d.hasDisplay() {
		return nil
	}
	var order []driver
	for _, choice := range []string{d.env.Get("TERMINAL"), xdgDefault, d.configuredTerminal()} {
		if choice != "" {
			order = append(order, d.chosen(choice)...)
		}
	}
	for _, known := range linuxDrivers {
		if d.is(strings.Fields(known.desktops)...) {
			order = append(order, known)
		}
	}
	order = slices.Concat(order, d.debianChoice(), linuxDrivers)
	var unique []driver
	for _, next := range order {
		seen := slices.ContainsFunc(unique, func(earlier driver) bool { return earlier.name == next.name })
		if !seen && (next.needs == "" || d.env.Get(next.needs) != "") {
			unique = append(unique, next)
		}
	}
	return unique
}

func (d desktop) is(names ...string) bool {
	return slices.ContainsFunc(strings.Split(d.env.Get("XDG_CURRENT_DESKTOP"), ":"), func(current string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, current) })
	})
}

// configuredTerminal returns the default terminal from the desktop's settings.
func (d desktop) configuredTerminal() string {
	switch {
	case d.is("KDE"):
		return d.configValue("kdeglobals", "TerminalApplication")
	case d.is("XFCE"):
		return d.configValue("xfce4/helpers.rc", "TerminalEmulator")
	case d.is("X-Cinnamon"):
		return d.gsetting("org.cinnamon.desktop.default-applications.terminal")
	case d.is("MATE"):
		return d.gsetting("org.mate.applications-terminal")
	case d.is("GNOME", "Unity"):
		return d.gsetting("org.gnome.desktop.default-applications.terminal")
	}
	return ""
}

func (d desktop) configValue(file, key string) string {
	folder := d.env.Get("XDG_CONFIG_HOME")
	if folder == "" {
		folder = filepath.Join(d.env.Get("HOME"), ".config")
	}
	data, _ := os.ReadFile(filepath.Join(folder, file))
	for line := range strings.Lines(string(data)) {
		if value, found := strings.CutPrefix(line, key+"="); found {
			program, _, _ := strings.Cut(strings.TrimSpace(value), " ")
			return program
		}
	}
	return ""
}

func (d desktop) gsetting(schema string) string {
	path, found := d.find("gsettings")
	if !found {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, path, "get", schema, "exec")
	command.Env = d.env
	output, _ := command.Output()
	if program := strings.Trim(string(output), "'\n"); program != debianDefault {
		return program
	}
	for _, choice := range d.debianChoice() {
		return choice.name
	}
	return ""
}

// debianChoice follows the x-terminal-emulator link, so that a known program gets its own arguments.
func (d desktop) debianChoice() []driver {
	link, found := d.find(debianDefault)
	target, err := filepath.EvalSymlinks(link)
	if !found || err != nil {
		return nil
	}
	return d.chosen(driverName(target))
}
