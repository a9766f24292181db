package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

type object = map[string]any

// node returns Node's names for the target.
func (t target) node() (platform, cpu string) {
	platform, cpu = t.os, t.arch
	if platform == "windows" {
		platform = "win32"
	}
	if cpu == "amd64" {
		cpu = "x64"
	}
	return platform, cpu
}

// packNPM makes a package for each platform, and a launcher that has them all as optional
// dependencies. npm then installs only the one that fits, and runs no script.
func (r *release) packNPM() error {
	launcher, err := r.versioned("packaging/npm/package.json")
	if err != nil {
		return err
	}
	builds := object{}
	for _, t := range r.targets {
		platform, cpu := t.node()
		name := fmt.Sprintf("%s-%s-%s", launcher["name"], platform, cpu)
		builds[name] = r.version
		manifest := object{
			"name": name, "version": r.version, "os": []string{platform}, "cpu": []string{cpu},
			"description": fmt.Sprintf("The Porthole binary for %s on %s; install %s instead", platform, cpu, launcher["name"]),
			"license":     launcher["license"], "repository": launcher["repository"],
			"preferUnplugged": true, // or Yarn keeps the binary inside a zip file
		}
		if err := r.npmPackage(manifest, r.program(t, "bin/")...); err != nil {
			return err
		}
	}
	launcher["optionalDependencies"] = builds
	script, err := r.source("packaging/npm/porthole.js")
	if err != nil {
		return err
	}
	files := []file{{name: "bin/porthole.js", data: script, executable: true}}
	if readme, err := r.source("README.md"); err == nil {
		files = append(files, file{name: "README.md", data: readme})
	}
	return r.npmPackage(launcher, files...)
}

func (r *release) npmPackage(manifest object, files ...file) error {
	described, err := jsonFile("package.json", manifest)
	if err != nil {
		return err
	}
	files = slices.Concat([]file{described}, files, r.licences)
	for i := range files {
		files[i].name = "package/" + files[i].name
	}
	return r.tarball(fmt.Sprintf("%s-%s.tgz", manifest["name"], r.version), files)
}

// versioned reads a manifest from the checkout and gives it the release's version.
func (r *release) versioned(name string) (object, error) {
	raw, err := r.source(name)
	if err != nil {
		return nil, err
	}
	var manifest object
	if err := json.Unmarshal(raw, &manifest); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	manifest["version"] = r.version
	return manifest, nil
}

func jsonFile(name string, value object) (file, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return file{name: name, data: out.Bytes()}, err
}
