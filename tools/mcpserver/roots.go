package mcpserver

import (
	"context"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/porthole-mcp/porthole/tools"
)

const (
	// rootsPatience is how long calls wait, in all, for one question about roots. A later answer still counts.
	rootsPatience = 2 * time.Second
	rootsLife     = 10 * time.Minute

	rootsInput = "roots"
)

// roots is the folders in which a client says that it works.
type roots struct {
	mu      sync.Mutex
	folders []string
	asked   chan struct{} // closed once calls need not wait; nil while a question is due
}

// forget makes the next call ask again. The old folders serve if that fails.
func (r *roots) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked = nil
}

// ask sends the client a request, as revisions before 2026-07-28 do, unless its last answer holds.
func (r *roots) ask(ctx context.Context) {
	r.mu.Lock()
	if r.asked == nil {
		r.asked = make(chan struct{})
		go r.await(context.WithoutCancel(ctx), r.asked)
	}
	asked := r.asked
	r.mu.Unlock()
	select {
	case <-asked:
	case <-ctx.Done():
	}
}

func (r *roots) await(ctx context.Context, asked chan struct{}) {
	release := sync.OnceFunc(func() { close(asked) })
	defer release()
	defer time.AfterFunc(rootsPatience, release).Stop()
	ctx, cancel := context.WithTimeout(ctx, rootsLife)
	defer cancel()
	answer, err := server.ServerFromContext(ctx).RequestRoots(ctx, mcp.ListRootsRequest{})
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && (r.asked == asked || r.asked == nil) {
		r.folders = foldersOf(answer)
	}
}

// inProject returns the client's service for one call. From 2026-07-28 on, a server asks by having the call made
// again, and that question is then the result.
func (a *adapter) inProject(ctx context.Context, p peer, request mcp.CallToolRequest) (*tools.Service, *mcp.CallToolResult) {
	c := a.clients.of(p)
	switch {
	case p.capabilities.Roots == nil || a.settings.Project != "":
		return c.service, nil
	case !server.IsModernRequest(ctx):
		c.roots.ask(ctx)
	case request.Params.RequestState == rootsInput || request.Params.InputResponses != nil:
		answer := foldersOf(server.RootsResponse(request.Params.InputResponses, rootsInput))
		c.roots.settle(answer)
		return c.service.InFolders(answer...), nil
	case p.session == "" || a.homeless && c.roots.due(request.Params.Name):
		return nil, server.NewInputRequestBuilder(rootsInput).Roots(rootsInput).ToolResult()
	}
	return c.inKnownRoots(), nil
}

func (c *client) inKnownRoots() *tools.Service {
	c.roots.mu.Lock()
	folders := c.roots.folders
	c.roots.mu.Unlock()
	return c.service.InFolders(folders...)
}

func (r *roots) settle(folders []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.folders, r.asked = folders, make(chan struct{})
	close(r.asked)
}

// due reports whether to ask a client that tells of no change. A call that is made again loses its place in the
// order of calls, so only those that begin a piece of work are.
func (r *roots) due(tool string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.asked == nil || strings.Contains(tool, "create") || strings.Contains(tool, "list")
}

func foldersOf(answer *mcp.ListRootsResult) (folders []string) {
	if answer == nil {
		return nil
	}
	for _, root := range answer.Roots {
		if folder := folderOf(root.URI, runtime.GOOS); folder != "" {
			folders = append(folders, filepath.Clean(folder))
		}
	}
	return folders
}

// folderOf returns the path of a file URI, or "". Some clients send a bare path, or escape nothing.
func folderOf(uri, goos string) string {
	path, isURI := strings.CutPrefix(strings.ReplaceAll(uri, "file://localhost/", "file:///"), "file://")
	if unescaped, err := url.PathUnescape(path); isURI && err == nil {
		path = unescaped
	}
	if goos != "windows" {
		if strings.HasPrefix(path, "/") {
			return path
		}
		return ""
	}
	path = strings.ReplaceAll(path, "/", `\`)
	switch drive := strings.TrimPrefix(path, `\`); {
	case len(drive) > 2 && drive[1:3] == `:\`:
		return strings.ToUpper(drive[:1]) + drive[1:]
	case strings.HasPrefix(path, `\\`):
		return path
	case isURI && path != "" && path[0] != '\\':
		return `\\` + path
	}
	return ""
}
