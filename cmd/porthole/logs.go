package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/tools"
)

func init() { addCommand(logsCommand) }

func logsCommand() *cobra.Command {
	var follow bool
	var last uint
	cmd := &cobra.Command{
		Use: "logs NAME", Short: "Print a terminal's history as clean text", Args: takes(1, 1), ValidArgsFunction: completeName,
		RunE: withService(func(cmd *cobra.Command, service *tools.Service, args []string) error {
			return service.Logs(cmd.Context(), tools.LogsRequest{
				SessionID: args[0], Lines: int64(last), Follow: follow,
				Dropped: func(lines int64) { note(fmt.Sprintf("porthole: %d lines are no longer kept", lines)) },
			}, os.Stdout)
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing each line as it is finished")
	cmd.Flags().UintVarP(&last, "lines", "n", 0, "only the last so many lines")
	return cmd
}
