package main

import (
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/tools"
)

func init() { addCommand(doctorCommand) }

func doctorCommand() *cobra.Command {
	var full bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check that Porthole works on this machine",
		Long: "Doctor checks the variables, the state folder and each MCP client's entry, and tries a terminal:\n" +
			"its shell, its survival and its window, which shows for a moment. It exits with 1 if a check fails.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt)
			defer stop()
			check := tools.Doctor
			if full {
				check = tools.FullDoctor
			}
			if failures := check(ctx, command.OutOrStdout()); failures > 0 {
				return fmt.Errorf("%d of the checks failed", failures)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&full, "full", false, "also try every shell, and print a report for a bug, with no user name or token")
	return command
}
