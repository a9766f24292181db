//go:build unix

package platform

// EndpointFile is what Listen leaves in its directory.
const EndpointFile = socketName
