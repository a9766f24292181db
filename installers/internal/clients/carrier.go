package clients

// Carrier is how the variables that a window and ssh need get past a client that would drop them.
// Several change with each login, so a client is told to pass on its own wherever it can be.
type Carrier int

// The carriers.
const (
	Inherited   Carrier = iota // the client passes its whole environment
	ByName                     // env_vars lists what to pass
	ByReference                // "${env:NAME}"
	ByExpansion                // "${NAME:-default}"
	ByValue                    // only fixed values
)
