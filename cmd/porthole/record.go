package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/tools"
)

func init() { addCommand(recordCommand) }

func recordCommand() *cobra.Command {
	const short = "Record a terminal as an asciicast, until Ctrl-C or its end"
	cmd := &cobra.Command{
		Use: "record NAME FILE", Short: short, Args: takes(2, 2),
		Long: short + ".\nIt has what a window shows from now on, and no keystrokes. A FILE of - is standard output.",
	}
	overwrite := cmd.Flags().Bool("overwrite", false, "replace FILE if it exists")
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return completeName(cmd, args, prefix)
	}
	cmd.RunE = withService(func(cmd *cobra.Command, service *tools.Service, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		if args[1] == "-" {
			return service.Record(ctx, args[0], os.Stdout)
		}
		file := &recording{path: args[1], overwrite: *overwrite}
		err := service.Record(ctx, args[0], file)
		if file.file != nil {
			err = errors.Join(err, file.file.Close())
		}
		return err
	})
	return cmd
}

// recording opens its file at the first write, so that a wrong name of a terminal leaves no file and empties none.
type recording struct {
	path      string
	overwrite bool
	file      *os.File
}

func (r *recording) Write(line []byte) (n int, err error) {
	if r.file == nil {
		ifItExists := os.O_EXCL
		if r.overwrite {
			ifItExists = os.O_TRUNC
		}
		if r.file, err = os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE|ifItExists, 0o600); errors.Is(err, os.ErrExist) {
			return 0, fmt.Errorf("%s exists; choose another name, or add --overwrite", r.path)
		} else if err != nil {
			return 0, err
		}
		note("Recording to " + r.path + ". Ctrl-C stops.")
	}
	return r.file.Write(line)
}
