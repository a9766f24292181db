package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/capture"
)

func init() { addCommand(logsCommand) }

func logsCommand() *cobra.Command {
	var follow bool
	var last uint
	cmd := &cobra.Command{
		Use: "logs NAME", Short: "Print a terminal's history as clean text", Args: takes(1, 1), ValidArgsFunction: completeName,
		RunE: func(cmd *cobra.Command, args []string) error {
			terminal, _, err := findTerminal(args[0])
			if err != nil {
				return err
			}
			return printLogs(cmd.Context(), terminal, int64(last), follow)
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing each line as it is finished")
	cmd.Flags().UintVarP(&last, "lines", "n", 0, "only the last so many lines")
	return cmd
}

func printLogs(ctx context.Context, terminal *capture.Terminal, last int64, follow bool) error {
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	for next := int64(0); ; last = 0 {
		transcript, status, err := terminal.Transcript(ctx, next)
		if err != nil {
			return err
		}
		end := transcript.End()
		if follow {
			end = status.Line
		}
		if last > 0 {
			next = max(end-last, 0)
		}
		err = transcript.Scan(next, end, func(number int64, line []byte) bool {
			if number > next {
				note(fmt.Sprintf("porthole: %d lines are no longer kept", number-next))
			}
			next = number + 1
			_, _ = out.Write(line) // Flush reports it
			return out.WriteByte('\n') == nil
		})
		if err != nil {
			return err
		}
		if err := out.Flush(); err != nil || !follow || status.State != capture.Running {
			return err
		}
		if _, err := terminal.Watch(ctx, status, true, time.Hour); err != nil {
			return err
		}
	}
}
