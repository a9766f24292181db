package track

import (
	"slices"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/shell"
)

// review finds out what has become of input that the shell has said nothing about.
func (t *Tracker) review() {
	sh := t.top()
	unanswered := t.owesAnswer(sh)
	switch {
	case sh.state == submitted && sh.manner.marksStart && !unanswered && !t.showsNoSign(sh) && t.caughtUp():
		t.awaitRest(sh)
	case !t.sight.isBehind() || sh.state != ready && sh.state != continuing && !unanswered || !t.caughtUp():
	case unanswered && (sh.manner.answersCancel || sh.state == submitted && sh.unanswered == 1):
		t.cancelAgain(sh)
	case unanswered:
		t.confirmCancel(sh)
	case sh.state == ready && t.sight.pending == cancelPending && len(t.typed.lines) == 0:
		t.springCancel(sh)
	case sh.state == continuing:
		cancelled := sh.unanswered > 0
		if t.sight.pending, sh.unanswered = nothingPending, 0; cancelled && sh.job == nil && len(t.typed.lines) == 0 {
			t.setState(sh, ready) // after Ctrl-C, which not every shell answers with a new prompt
		}
	default:
		t.reviewPrompt(sh)
	}
}

// owesAnswer reports a Ctrl-C that a shell which can be held to one has not been seen to act on.
func (t *Tracker) owesAnswer(sh *session) bool {
	if !t.sight.isBehind() || len(t.typed.lines) > 0 || !sh.manner.answersCancel && !sh.manner.answersAsk {
		return false
	}
	return sh.unanswered > 0 || sh.state == continuing && sh.job != nil && sh.job.interrupted || t.showsCancelled(sh)
}

// showsCancelled reports text at the prompt that may be a line typed ahead, which the editor had read before Ctrl-C came.
func (t *Tracker) showsCancelled(sh *session) bool {
	return sh.state == ready && sh.manner.edits && sh.manner.resets && len(t.typed.cancelled) > 0 && !t.look().sameText(sh.prompt.look)
}

// cancelAgain is for a Ctrl-C that has brought no new prompt. bash puts off one that comes in the middle of a
// key sequence, and would spring it on the next command; with SIGINT trapped it ignores them all.
func (t *Tracker) cancelAgain(sh *session) {
	const tries = 3
	if sh.unanswered < tries {
		t.interrupt(t.typed.lastTypist)
		return
	}
	if sh.unanswered = 0; sh.state == ready && !t.look().sameText(sh.prompt.look) {
		t.typed.noteUnknownDraft()
	}
	t.sight.pending, t.typed.cancelled, t.changed = nothingPending, nil, true
}

// confirmCancel is for a shell that may have nothing to say to Ctrl-C. fish misses one that comes amid other keys.
func (t *Tracker) confirmCancel(sh *session) {
	switch empty, known := t.askEditor(); {
	case !known:
	case !empty:
		t.cancelAgain(sh)
	case sh.state == continuing && sh.job == nil:
		t.setState(sh, ready)
		fallthrough
	default:
		t.sight.pending, t.typed.cancelled, sh.unanswered, t.changed = nothingPending, nil, 0, true
	}
}

// springCancel types a key that does nothing. A shell that has put Ctrl-C off acts on it then, and not in the next line.
func (t *Tracker) springCancel(sh *session) {
	switch {
	case sh.manner.method == shell.MethodPaste:
		t.emit(Type{Keys: []byte(shell.BashIdleKey)})
		t.sight.disturb(t.now)
	case sh.manner.answersAsk:
		if empty, known := t.askEditor(); !known {
			return
		} else if !empty {
			t.typed.noteUnknownDraft()
		}
	}
	t.sight.pending = keysPending
	t.review()
}

func (t *Tracker) reviewPrompt(sh *session) {
	empty := true
	if slices.ContainsFunc(t.typed.lines, func(l line) bool { return !l.isSettled() }) {
		var known bool
		if empty, known = t.editorIsEmpty(sh); !known {
			return
		}
	}
	t.sight.pending, t.typed.cancelled, sh.unanswered, t.changed = nothingPending, nil, 0, true
	switch draft := t.typed.draft(); {
	case draft != nil && (!empty || t.leavesDoubt(sh, draft)):
		t.typed.dropFirst(len(t.typed.lines) - 1)
	case empty:
		t.typed.clear()
	default:
		t.awaitRest(sh)
	}
}

// awaitRest notes that the shell wants more of a line. An agent's gets a number, so that a wait can say so.
func (t *Tracker) awaitRest(sh *session) {
	open := slices.IndexFunc(t.typed.lines, func(l line) bool { return l.entered && !l.isSettled() })
	if sh.job == nil && open >= 0 {
		if l := t.typed.lines[open]; l.by != Person || !sh.manner.marksStart {
			t.typed.dropFirst(open + 1)
			t.open(sh, l.text, l.by, fromAhead)
		}
	}
	t.setState(sh, continuing)
}

// editorIsEmpty says whether the prompt is free of the ledger's lines. The shell must have caught up.
func (t *Tracker) editorIsEmpty(sh *session) (empty, known bool) {
	first, last, base := t.typed.lines[0], t.typed.last(), sh.prompt.look
	if first.fresh {
		base = first.base
	}
	unchanged := t.look().sameText(base)
	switch {
	case !sh.manner.edits:
		// The system holds the line, and may have echoed it long before this prompt.
		return last.entered || last.text == "" || (last.via == viaProgram || last.fresh) && unchanged, true
	case last.fresh && last.changes == 0:
		return true, true // whatever the prompt now shows of its mode
	case !sh.manner.answersAsk:
		return unchanged, true
	case unchanged && base.before != "" && (last.fresh || last.text == ""): // fish is ready before it draws its prompt
		return true, true
	case last.fresh && !last.entered && (last.text != "" || last.editing == modal && base.before != ""):
		return false, true // asking would end a search or a menu
	}
	return t.askEditor()
}

// leavesDoubt reports whether a draft that seems gone may still spoil the next line.
func (t *Tracker) leavesDoubt(sh *session, draft *line) bool {
	hidden := draft.fresh && draft.text != ""
	stray := !sh.manner.edits && (draft.via == viaProgram || !draft.fresh || !t.look().sameText(draft.base))
	return sh.manner.resets && (draft.editing == modal || hidden || stray)
}

// isLost reports whether a job's keys have come to nothing: the shell idles, with no word and no sign of it.
func (t *Tracker) isLost(sh *session) bool {
	// A link that has stalled may yet bring them.
	return (sh.job.interrupted || t.showsNoSign(sh) && !sh.relayed) && t.passed(t.sight.disturbed, promptPatience) && t.caughtUp()
}

func (t *Tracker) showsNoSign(sh *session) bool {
	return sh.job.source == fromRun && t.look() == sh.prompt.look
}

// noteEcho looks for a draft in a program's output, which shows that the program edits lines.
func (t *Tracker) noteEcho() {
	draft := t.typed.draft()
	if draft == nil || draft.echoed || draft.fresh || len(draft.text) < 2 || t.now.Sub(draft.at) > time.Second {
		return
	}
	before, _, _ := t.screen.CursorLine()
	draft.echoed = strings.HasSuffix(before, draft.text)
}
