package main

import (
	"fmt"
	"runtime"
	"strings"
)

// writeManuals asks this machine's build for its help and completions, so they cannot drift from the commands.
func (r *release) writeManuals() error {
	binary, err := r.compileFor(target{runtime.GOOS, runtime.GOARCH})
	if err != nil {
		return err
	}
	ask := func(args ...string) (string, error) {
		return run(r.stage, []string{"PORTHOLE_HOME=" + r.stage}, binary, args...)
	}
	page, err := r.manPage(ask)
	if err != nil {
		return err
	}
	r.manuals = []file{{name: "porthole.1", data: []byte(page)}}
	for _, c := range []struct{ shell, name string }{
		{"bash", "porthole.bash"}, {"zsh", "_porthole"}, {"fish", "porthole.fish"}, {"powershell", "porthole.ps1"},
	} {
		script, err := ask("completion", c.shell)
		if err != nil {
			return err
		}
		r.manuals = append(r.manuals, file{name: "completions/" + c.name, data: []byte(script)})
	}
	return nil
}

func (r *release) manPage(ask func(...string) (string, error)) (string, error) {
	help, err := ask("--help")
	if err != nil {
		return "", err
	}
	var page strings.Builder
	fmt.Fprintf(&page, ".TH PORTHOLE 1 %s \"Porthole %s\" \"User Commands\"\n.nh\n.ad l\n", r.date.Format("2006-01-02"), r.version)
	page.WriteString(".SH NAME\nporthole \\- persistent terminals that coding agents and people share\n")
	page.WriteString(".SH SYNOPSIS\n.B porthole\n.RI [ command ]\n.RI [ flags ]\n")
	page.WriteString(".SH DESCRIPTION\n" + roff(help) + ".SH COMMANDS\n")
	// The completion protocol lists each visible command as a name, a tab and a description.
	commands, err := ask("__complete", "")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(commands) {
		name, _, isCommand := strings.Cut(line, "\t")
		if !isCommand || name == "help" {
			continue
		}
		if help, err = ask("help", name); err != nil {
			return "", err
		}
		page.WriteString(".SS porthole " + name + "\n" + roff(help))
	}
	return page.String(), nil
}

// roff fills a help text's prose, and keeps the columns of a paragraph that has indented lines.
func roff(help string) string {
	var out strings.Builder
	for paragraph := range strings.SplitSeq(strings.TrimSpace(help), "\n\n") {
		text := `\&` + strings.ReplaceAll(escapeRoff(paragraph), "\n", "\n\\&") + "\n"
		if strings.Contains("\n"+paragraph, "\n ") || strings.Contains(paragraph, "\t") {
			text = ".nf\n" + text + ".fi\n"
		}
		out.WriteString(".PP\n" + text)
	}
	return out.String()
}

func escapeRoff(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\\':
			out.WriteString(`\e`)
		case r == '-':
			out.WriteString(`\-`)
		case r > '~' || r == '\'' || r == '`' || r == '~' || r == '^':
			fmt.Fprintf(&out, `\[u%04X]`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
