package clients

import (
	"os"
	"path/filepath"
)

// Host is what decides where clients keep their files, so that tests and the docs can describe any OS on any other.
type Host struct {
	OS, Home string
	Getenv   func(name string) string
	Folders  func(parent, pattern string) []string
}

// dir returns the folder that a variable names, or else the fallback.
func (h Host) dir(variable, fallback string) string {
	if value := h.Getenv(variable); value != "" {
		return value
	}
	return fallback
}

// apps returns the folder where desktop programs keep their settings.
func (h Host) apps() string {
	switch h.OS {
	case "windows":
		return h.dir("APPDATA", filepath.Join(h.Home, "AppData/Roaming"))
	case "darwin":
		return filepath.Join(h.Home, "Library/Application Support")
	}
	return h.xdgConfig()
}

// config is apps for a program that treats macOS as any other Unix.
func (h Host) config() string {
	if h.OS == "windows" {
		return h.apps()
	}
	return h.xdgConfig()
}

func (h Host) xdgConfig() string { return h.dir("XDG_CONFIG_HOME", filepath.Join(h.Home, ".config")) }

// Place is where a client may keep its config. The client is there if the File or the Sign is.
type Place struct{ Sign, File string }

func in(folder, file string) Place { return Place{Sign: folder, File: filepath.Join(folder, file)} }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
