package desktop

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
func (d Desktop) linuxOrder() []Driver {
	if !d.HasDisplay() {
		return nil
	}
	var order []Driver
	for _, choice := range []string{d.Env.Get("TERMINAL"), xdgDefault, d.configuredTerminal()} {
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
	var unique []Driver
	for _, next := range order {
		seen := slices.ContainsFunc(unique, func(earlier Driver) bool { return earlier.Name == next.Name })
		if !seen && (next.needs == "" || d.Env.Get(next.needs) != "") {
			unique = append(unique, next)
		}
	}
	return unique
}

func (d Desktop) is(names ...string) bool {
	return slices.ContainsFunc(strings.Split(d.Env.Get("XDG_CURRENT_DESKTOP"), ":"), func(current string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, current) })
	})
}

// configuredTerminal returns the default terminal from the desktop's settings.
func (d Desktop) configuredTerminal() string {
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

func (d Desktop) configValue(file, key string) string {
	folder := d.Env.Get("XDG_CONFIG_HOME")
	if folder == "" {
		folder = filepath.Join(d.Env.Get("HOME"), ".config")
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

func (d Desktop) gsetting(schema string) string {
	path, found := d.Find("gsettings")
	if !found {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, path, "get", schema, "exec")
	command.Env = d.Env
	output, _ := command.Output()
	if program := strings.Trim(string(output), "'\n"); program != debianDefault {
		return program
	}
	for _, choice := range d.debianChoice() {
		return choice.Name
	}
	return ""
}

// debianChoice follows the x-terminal-emulator link, so that a known program gets its own arguments.
func (d Desktop) debianChoice() []Driver {
	link, found := d.Find(debianDefault)
	target, err := filepath.EvalSymlinks(link)
	if !found || err != nil {
		return nil
	}
	return d.chosen(driverName(target))
}
