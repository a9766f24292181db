package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/tools"
)

// glimpseMS is how long a restart watches a command of which it knows no sign of being up.
const glimpseMS = 1500

func init() { addCommand(restartCommand) }

func restartCommand() *cobra.Command {
	request := tools.RunRequest{Restart: true}
	const short = "Stop what runs in a terminal, and run it or another command again"
	cmd := &cobra.Command{
		Use: "restart NAME [COMMAND...]", Short: short, Args: takes(1, -1),
		Long: short + ".\nUnless told what to wait for, it waits for the port that the command had, or else for a moment.\n" + textHelp,
	}
	waitFlags(cmd.Flags(), &request.TimeoutMS, &request.WaitFor, &request.WaitForPort, &request.MaxChars)
	awaits := func() bool { return request.WaitFor != "" || request.WaitForPort > 0 }
	return toolCommand(cmd, func(cmd *cobra.Command, service *tools.Service, args []string) (outcome tools.Outcome, err error) {
		if request.Command, err = textOf(args[1:]); err != nil {
			return outcome, err
		}
		if request.SessionID = args[0]; !awaits() && request.Command == "" {
			request.WaitForPort = fixedPort(cmd.Context(), service, args[0])
		}
		if !awaits() {
			request.TimeoutMS = cmp.Or(request.TimeoutMS, glimpseMS)
		}
		return service.Run(cmd.Context(), request)
	}, func(outcome tools.Outcome) error {
		if outcome.State == tools.StateRunning && !awaits() {
			outcome.State, outcome.Detail = tools.StateMatched, "It runs."
		}
		return printOutcome(outcome)
	})
}

// fixedPort is the terminal's lowest port, unless the system has picked that and will pick another next time.
func fixedPort(ctx context.Context, service *tools.Service, name string) int {
	const ephemeral = 32768
	id, _ := service.Resolve(name) // the run reports an error
	listing, _ := service.List(ctx, tools.ListRequest{All: true})
	i := slices.IndexFunc(listing.Terminals, func(info tools.Info) bool { return info.SessionID == id && len(info.Ports) > 0 })
	if i < 0 || listing.Terminals[i].Ports[0] >= ephemeral {
		return 0
	}
	return listing.Terminals[i].Ports[0]
}
