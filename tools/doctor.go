package tools

import (
	"context"
	"io"

	"github.com/porthole-mcp/porthole/tools/internal/doctor"
)

// Doctor tries Porthole on this machine, writes each finding to out as it is made, and returns how
// many checks failed. It needs [Init] but no service, since bad settings are among what it reports.
func Doctor(ctx context.Context, out io.Writer) (failures int) { return doctor.Run(ctx, out, false) }

// FullDoctor is [Doctor] with a trial of each installed shell. Its report names no user, machine or token.
func FullDoctor(ctx context.Context, out io.Writer) (failures int) { return doctor.Run(ctx, out, true) }
