package main

import (
	"encoding/base64"
	"os"

	"github.com/spf13/cobra"

	"github.com/porthole-mcp/porthole/tools"
)

func init() { addCommand(screenCommand) }

func screenCommand() *cobra.Command {
	var request tools.ScreenRequest
	cmd := &cobra.Command{Use: "screen NAME", Short: "Print a terminal's screen, or save it as a picture", Args: takes(1, 1)}
	cmd.Flags().IntVar(&request.Cols, "cols", 0, "resize first, unless a window owns the size")
	cmd.Flags().IntVar(&request.Rows, "rows", 0, "the same for the height")
	path := cmd.Flags().String("png", "", "save a picture in this `FILE`; - is standard output")
	toolCommand(cmd, func(cmd *cobra.Command, service *tools.Service, args []string) (tools.Screen, error) {
		request.SessionID, request.Image = args[0], *path != ""
		return service.Screen(cmd.Context(), request)
	}, func(screen tools.Screen) error {
		if *path == "" {
			return printReply(screen)
		}
		note(screen.Note)
		return savePicture(screen, *path)
	})
	cmd.MarkFlagsMutuallyExclusive("png", "json")
	return cmd
}

func savePicture(screen tools.Screen, path string) error {
	png, err := base64.StdEncoding.DecodeString(screen.Image)
	if err != nil {
		return err
	}
	if path == "-" {
		_, err = os.Stdout.Write(png)
		return err
	}
	return os.WriteFile(path, png, 0o600)
}
