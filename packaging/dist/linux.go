package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// nfpm is built on demand, which keeps its many dependencies out of go.mod.
const nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0"

// packLinux makes a .deb and an .rpm for each Linux target.
func (r *release) packLinux() error {
	targets := slices.DeleteFunc(slices.Clone(r.targets), func(t target) bool { return t.os != "linux" })
	if len(targets) == 0 {
		return nil
	}
	if _, err := run(r.stage, []string{"GOBIN=" + r.stage, "GOOS=", "GOARCH=", "CGO_ENABLED=0"}, "go", "install", nfpm); err != nil {
		return err
	}
	page, err := gzipped(r.manuals[0].data)
	if err != nil {
		return err
	}
	for _, t := range targets {
		dir := filepath.Join(r.stage, "package_"+t.arch)
		if err := writeFiles(dir, append(r.contents(t), file{name: "porthole.1.gz", data: page})); err != nil {
			return err
		}
		env := []string{"VERSION=" + r.version, "ARCH=" + t.arch, fmt.Sprint("SOURCE_DATE_EPOCH=", r.date.Unix())}
		for _, kind := range []string{"deb", "rpm"} {
			name := fmt.Sprintf("porthole_%s_linux_%s.%s", r.version, t.arch, kind)
			_, err := run(dir, env, filepath.Join(r.stage, "nfpm"), "package",
				"--config", filepath.Join(r.root, "packaging", "nfpm.yaml"), "--packager", kind, "--target", name)
			if err != nil {
				return err
			}
			if r.artifacts[name], err = os.ReadFile(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
