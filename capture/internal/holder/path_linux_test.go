package holder_test

import (
	"os"
	"testing"
)

// On macOS a login shell's path_helper does what these start-up files do, and the creator sets the variable.
func TestAVirtualEnvironmentKeepsItsPlaceInPath(t *testing.T) {
	profiles := map[string]string{
		".bashrc": "PATH=/usr/bin:$PATH", ".zshrc": "PATH=/usr/bin:$PATH", "fish/config.fish": "set -gx PATH /usr/bin $PATH",
		"fish/generated_completions/none": "", "powershell/Microsoft.PowerShell_profile.ps1": "$env:PATH = '/usr/bin:' + $env:PATH",
	}
	for _, shell := range []string{"bash", "zsh", "fish", "pwsh"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			c := startAtHome(t, shell, profiles, map[string]string{"PATH": "/a venv/bin:" + os.Getenv("PATH"), "PORTHOLE_PATH_FIRST": "/a venv/bin"})
			c.expect(`sh -c 'echo ${PATH%%:*} ${PORTHOLE_PATH_FIRST-unset}'`, "/a venv/bin unset = 0")
		})
	}
}
