package main

import (
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/internal/doctor"
)

func init() { addCommand(doctorCommand) }

func doctorCommand() *cobra.Command {
	const probeFlag = "create-probe"
	var probe bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check that Porthole works on this machine",
		Long: "Doctor checks the variables, the state folder and each MCP client's entry, and tries a terminal:\n" +
			"its shell, its survival and its window, which shows for a moment. It exits with 1 if a check fails.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt)
			defer stop()
			if probe {
				return doctor.CreateProbe(ctx, command.InOrStdin(), command.OutOrStdout())
			}
			if failures := doctor.Run(ctx, command.OutOrStdout(), []string{"doctor", "--" + probeFlag}); failures > 0 {
				return fmt.Errorf("%d of the checks failed", failures)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&probe, probeFlag, false, "")
	_ = command.Flags().MarkHidden(probeFlag)
	return command
}
