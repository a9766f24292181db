package window

import "github.com/porthole-mcp/porthole/capture"

func none(why string) Result { return Result{State: None, Reason: why} }

func expectedNone(why string) Result { return Result{State: None, Reason: why, Expected: true} }

func ended(status capture.Status) Result {
	return none("The terminal has ended: " + capture.Fate(status.Record) + ".")
}
