package platform

// EndpointFile is what Listen leaves in its directory.
const EndpointFile = pipeFile
