package main

import (
	"fmt"
	"slices"
)

// packBundle makes one MCPB file for all systems. Windows on Arm runs the amd64 build, as a
// manifest cannot choose by processor.
func (r *release) packBundle() error {
	manifest, err := r.versioned("packaging/mcpb/manifest.json")
	if err != nil {
		return err
	}
	start, err := r.source("packaging/mcpb/start.sh")
	if err != nil {
		return err
	}
	files := []file{{name: "server/start.sh", data: start, executable: true}}
	var platforms []string
	for _, t := range r.targets {
		switch {
		case t.os != "windows":
			files = append(files, r.binary(t, fmt.Sprintf("server/porthole-%s-%s", t.os, t.arch)))
		case t.arch == "amd64":
			files = append(files, r.program(t, "server/")...)
		default:
			continue
		}
		if platform, _ := t.node(); !slices.Contains(platforms, platform) {
			platforms = append(platforms, platform)
		}
	}
	if platforms == nil {
		return nil
	}
	manifest["compatibility"] = object{"platforms": platforms}
	described, err := jsonFile("manifest.json", manifest)
	if err != nil {
		return err
	}
	return r.zip(fmt.Sprintf("porthole_%s.mcpb", r.version), slices.Concat([]file{described}, files, r.licences))
}
