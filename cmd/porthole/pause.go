package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/tools"
)

func init() {
	addCommand(func() *cobra.Command {
		return pauseCommand("pause", "Take terminals for yourself: agents can read them, and not type, restart or close", "Paused", (*tools.Service).Pause)
	})
	addCommand(func() *cobra.Command {
		return pauseCommand("resume", "Hand paused terminals back to the agents", "Handed back", (*tools.Service).Resume)
	})
}

func pauseCommand(verb, short, done string, act func(*tools.Service, context.Context, string) error) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: verb + " NAME... | --all", Short: short, ValidArgsFunction: completeName,
		RunE: withService(func(cmd *cobra.Command, service *tools.Service, names []string) (failures error) {
			if all == (len(names) > 0) {
				return fmt.Errorf("name the terminals to %s, or pass --all and no names", verb)
			}
			var targets []tools.Info
			for _, name := range names {
				targets = append(targets, tools.Info{SessionID: name, Name: name})
			}
			if all {
				listing, err := service.List(cmd.Context(), tools.ListRequest{All: true})
				targets, failures = listing.Terminals, err
			}
			for _, target := range targets {
				if all && (target.HeldBy != "") == (verb == "pause") {
					continue
				}
				if err := act(service, cmd.Context(), target.SessionID); err != nil {
					failures = errors.Join(failures, fmt.Errorf("%s: %w", target.Name, err))
				} else {
					fmt.Println(done, oneLine(target.Name))
				}
			}
			return failures
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "the running terminals of every project")
	return cmd
}
