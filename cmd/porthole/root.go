package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/porthole-mcp/porthole/internal/version"
	"github.com/porthole-mcp/porthole/tools"
)

var subcommands []func() *cobra.Command

// addCommand takes a builder and not a command, so that a terminal's holder never builds any.
func addCommand(build func() *cobra.Command) { subcommands = append(subcommands, build) }

func init() { addCommand(versionCommand) }

func rootCommand() *cobra.Command {
	cobra.MousetrapHelpText = "" // a window's relay may be started by the Windows shell
	root := &cobra.Command{
		Use:   "porthole",
		Short: "Named, persistent terminals for coding agents, in windows that you can watch and type in",
		Long: `Porthole gives coding agents named, persistent terminals in windows that you can watch and type in.

With no arguments and a pipe on standard input it is an MCP server; "porthole install" tells your
clients about it. Terminals outlive their client on purpose: "porthole kill --all" ends them.
A NAME is a terminal's name or id.`,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if term.IsTerminal(int(os.Stdin.Fd())) {
				return cmd.Help()
			}
			return serveMCP(cmd.Context())
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	for _, build := range subcommands {
		root.AddCommand(build())
	}
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("porthole", version.String()) },
	}
}

// takes checks the number of arguments, and shows the usage if it is wrong. most is -1 for any.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("wrong number of arguments; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// personsService has the person's view of the terminals, which spans all projects.
func personsService() (*tools.Service, error) { return tools.New(tools.Options{AllProjects: true}) }

func withService(run func(cmd *cobra.Command, service *tools.Service, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		service, err := personsService()
		if err != nil {
			return err
		}
		return run(cmd, service.Client("cli"), args)
	}
}

func completeName(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	service, err := personsService()
	if err != nil || len(args) > 0 && !slices.Contains([]string{"kill", "pause", "resume", "wait"}, cmd.Name()) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	names, _ := service.Names()
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
	return names, cobra.ShellCompDirectiveNoFileComp
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
