package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/porthole-mcp/porthole/internal/args"
	"github.com/porthole-mcp/porthole/internal/turn"
	"github.com/porthole-mcp/porthole/tools/internal/excerpt"
)

// Call runs a tool on a model's arguments. An error means that the call was malformed and did
// nothing; a tool's own failure is a Result with IsError.
func (s *Service) Call(ctx context.Context, name string, arguments map[string]any) (Result, error) {
	for _, tool := range catalog() {
		if tool.Name != name {
			continue
		}
		if !s.offers(tool) {
			return Result{}, fmt.Errorf("PORTHOLE_TOOLS leaves out the tool %q", name)
		}
		if err := turn.Of(ctx).Await(ctx, s.nameOf); err != nil {
			return toolError(name, err), nil
		}
		if tool.ReadOnly {
			turn.Of(ctx).End()
		}
		result, err := tool.call(ctx, s, arguments)
		if err != nil && isCore(tool) {
			result, err = toolError(name, err), nil
		}
		if isCore(tool) {
			var notices []string
			if !result.IsError {
				notices = s.Notices(ctx)
			}
			result = result.amended(args.Ignored(arguments, tool.request), notices)
		}
		result.Text = excerpt.Abbreviate(result.Text, maxReply)
		return result, err
	}
	return Result{}, fmt.Errorf("there is no tool %q", name)
}

func (s *Service) offers(tool Tool) bool {
	return s.settings.Tools == "all" || slices.ContainsFunc(s.Tools(), func(other Tool) bool { return other.Name == tool.Name })
}

// nameOf is the name of the terminal that a reference means, or the reference if there is none yet.
func (s *Service) nameOf(ref string) string {
	if t, err := s.registry.Find(ref, s.scope); err == nil {
		return t.Name
	}
	return ref
}
