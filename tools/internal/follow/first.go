package follow

import (
	"context"
	"sync"

	"github.com/porthole-mcp/porthole/capture"
)

// First waits on several terminals, each from its status, and returns the index of the first to have something to
// tell. If none has, it is -1, and the result is TimedOut, or Idle if no command runs in any of them.
func First(ctx context.Context, waiters []*Waiter, statuses []capture.Status) (int, Result, error) {
	type end struct {
		index  int
		result Result
		err    error
	}
	ctx, cancel := context.WithCancel(ctx)
	var all sync.WaitGroup
	defer all.Wait() // for each to shelve its statement
	defer cancel()
	ends := make(chan end, len(waiters))
	for i, w := range waiters {
		all.Go(func() {
			result, err := w.Wait(ctx, statuses[i])
			ends <- end{i, result, err}
		})
	}
	none := Result{Verdict: Verdict{State: Idle, Detail: "No command is running in any of them."}}
	for range waiters {
		switch e := <-ends; {
		case e.err != nil || e.result.State != Idle && e.result.State != TimedOut:
			return e.index, e.result, e.err
		case e.result.State == TimedOut:
			none.Verdict = Verdict{State: TimedOut, Detail: "The time limit came before any of them had what you waited for. Their output stays unread."}
		}
	}
	return -1, none, nil
}
