package tools

import (
	"context"

	"github.com/porthole-mcp/porthole/window"
)

// OpenBrowser shows an http or https address in the browser that BROWSER names, else in the user's default one.
func OpenBrowser(ctx context.Context, url string) error { return window.OpenBrowser(ctx, url) }
