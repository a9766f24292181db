// Package login finds out what a user's start-up files add to the environment.
package login

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/platform"
)

const patience = 10 * time.Second

// Env returns the variables that a Unix shell has once it has been started with those flags. It is empty on failure.
func Env(ctx context.Context, shell, dir string, env platform.Env, flags ...string) platform.Env {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	command := exec.CommandContext(ctx, shell, append(flags, "-c", "echo; /usr/bin/env")...)
	command.Env, command.Dir, command.WaitDelay = env, dir, 100*time.Millisecond
	detach(command)
	output, _ := command.Output()
	return strings.Split(string(output), "\n")
}
