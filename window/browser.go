package window

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/settings"
	"github.com/porthole-mcp/porthole/platform"
)

// A browser that was not running yet does not return, so one that lasts this long has started.
const browserStart = 2 * time.Second

// OpenBrowser shows a web page in the browser that BROWSER names, else in the user's default one.
func OpenBrowser(ctx context.Context, url string) error { return currentDesktop().browse(ctx, url) }

func (d desktop) browse(ctx context.Context, url string) error {
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		return errors.New("only an http or https address can be opened in a browser")
	}
	if strings.EqualFold(d.env.Get("BROWSER"), None) {
		return errors.New("the browser is turned off by BROWSER=none; open the link yourself")
	}
	failure := errors.New("no desktop or no browser was found")
	for _, command := range d.browsers(url) {
		if path, found := d.find(command[0]); found {
			if failure = d.startBrowser(ctx, path, command[1:]); failure == nil {
				return nil
			}
			// The address may hold a secret, and the program may have repeated it.
			failure = fmt.Errorf("%s: %s", command[0], strings.ReplaceAll(failure.Error(), url, "the link"))
		}
	}
	return fmt.Errorf("could not open a browser (%w); open the link yourself, or name a browser in BROWSER", failure)
}

// browsers lists the commands to try. BROWSER is a list like PATH, of commands in which %s is the address.
func (d desktop) browsers(url string) (commands [][]string) {
	separator := ":"
	if d.system == onWindows {
		separator = ";"
	}
	for entry := range strings.SplitSeq(d.env.Get("BROWSER"), separator) {
		command := strings.Fields(entry)
		if _, isProgram := d.find(entry); isProgram {
			command = []string{entry}
		}
		if len(command) == 0 {
			continue
		}
		if !slices.ContainsFunc(command[1:], func(arg string) bool { return strings.Contains(arg, "%s") }) {
			command = append(command, "%s")
		}
		for i := 1; i < len(command); i++ {
			command[i] = strings.ReplaceAll(command[i], "%s", url)
		}
		commands = append(commands, command)
	}
	// Not cmd.exe's start, to which the & and % of an address mean something.
	windowsDefault := []string{"rundll32.exe", "url.dll,FileProtocolHandler", url}
	switch d.system {
	case onWindows:
		return append(commands, windowsDefault)
	case onMacOS:
		return append(commands, []string{"open", url})
	case onWSL:
		commands = append(commands, windowsDefault, []string{"wslview", url})
	}
	if d.hasDisplay() {
		commands = append(commands, []string{"xdg-open", url}, []string{"gio", "open", url}, []string{"x-www-browser", url})
	}
	return commands
}

func (d desktop) startBrowser(ctx context.Context, path string, args []string) error {
	started, cancel := context.WithTimeout(ctx, browserStart)
	defer cancel()
	s, _ := settings.Load() // a bad variable keeps its default
	exit, err := launch(started, s.Home, platform.DesktopProgram{Path: path, Args: args, Dir: d.startDir(path), Env: d.env})
	if err != nil {
		return err
	}
	select {
	case err = <-exit:
		return err
	case <-started.Done():
		return ctx.Err()
	}
}
