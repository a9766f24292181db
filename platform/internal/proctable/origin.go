package proctable

import "time"

// Origin is where a process comes from. It started at Earliest, at Latest or in between.
type Origin struct {
	PID, Parent      int
	Earliest, Latest time.Time
}
