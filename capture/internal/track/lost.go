package track

import (
	"slices"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

// A client does not see its unfinished line being cancelled or changed, and would send the rest as a line of its own.

// lostLines holds the clients that have yet to hear of it.
type lostLines []Actor

func (l *lostLines) add(owner Actor) {
	l.take(owner)
	*l = append((*l)[max(len(*l)+1-maxLines, 0):], owner)
}

// take removes the client, and reports whether it was there.
func (l *lostLines) take(owner Actor) bool {
	before := len(*l)
	*l = slices.DeleteFunc(*l, func(a Actor) bool { return a == owner })
	return len(*l) < before
}

// noteIntruder looks at whose line a key lands in. Enter is no loss, since a client may type a line for a person to enter.
func (t *Tracker) noteIntruder(by Actor, k key) {
	if owner, ok := t.unfinishedBy(k == keyCancel); ok && k != keyEnter && owner != by && owner.Name != wire.ByPerson {
		t.lost.add(owner)
	}
}

// unfinishedBy returns the author of text that lacks its end. With unread, that includes an entered line
// which the shell has yet to find incomplete.
func (t *Tracker) unfinishedBy(unread bool) (Actor, bool) {
	sh, last := t.top(), t.typed.last()
	switch {
	case last != nil && last.via == viaProgram:
	case last != nil && !last.entered:
		return last.by, last.text != ""
	case last != nil:
		return last.by, sh.state == continuing || unread && mayContinue(last.text)
	case sh.job != nil && !sh.job.interrupted:
		return sh.job.by, sh.state == continuing || unread && sh.state == submitted && sh.job.source != fromRun && sh.mayBeIncomplete()
	}
	return Actor{}, false
}

// tellsOfLostLine reports, once, that the input may be the rest of such a line.
func (t *Tracker) tellsOfLostLine(in Input) bool {
	return in.mayGoOn() && !in.isInterrupt() && t.lost.take(in.By)
}
