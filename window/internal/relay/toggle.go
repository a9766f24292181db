package relay

import "bytes"

// A toggle follows a state that two sequences of the same length switch, in a stream cut anywhere.
type toggle struct {
	on, off string
	isOn    bool
	tail    []byte // the stream's end, too short to hold a sequence
}

// feed returns the state after the chunk.
func (t *toggle) feed(chunk []byte) bool {
	keep := len(t.on) - 1
	t.tail = append(t.tail, chunk[:min(len(chunk), keep)]...)
	t.scan(t.tail)
	if len(chunk) > keep {
		t.scan(chunk)
		t.tail = append(t.tail[:0], chunk[len(chunk)-keep:]...)
	} else if extra := len(t.tail) - keep; extra > 0 {
		t.tail = append(t.tail[:0], t.tail[extra:]...)
	}
	return t.isOn
}

func (t *toggle) scan(data []byte) {
	for {
		next := t.on
		if t.isOn {
			next = t.off
		}
		_, rest, found := bytes.Cut(data, []byte(next))
		if !found {
			return
		}
		t.isOn, data = !t.isOn, rest
	}
}
