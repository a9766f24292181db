package main

import "fmt"

// describeServer makes the file that the MCP Registry publishes. The registry believes it only if the npm
// package of that version claims the same name.
func (r *release) describeServer() error {
	server, err := r.versioned("packaging/server.json")
	if err != nil {
		return err
	}
	launcher, err := r.versioned("packaging/npm/package.json")
	if err != nil {
		return err
	}
	if launcher["mcpName"] != server["name"] {
		return fmt.Errorf("packaging/server.json names %v, but the npm package's mcpName is %v", server["name"], launcher["mcpName"])
	}
	for _, described := range server["packages"].([]any) {
		described.(object)["version"] = r.version
	}
	described, err := jsonFile("server.json", server)
	r.artifacts[described.name] = described.data
	return err
}
