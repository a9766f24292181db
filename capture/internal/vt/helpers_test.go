package vt

import (
	"strings"
	"testing"
)

// session is a terminal together with all that it has given out.
type session struct {
	*Terminal
	past, answers, shown []byte
	marks                []string
}

func open(cols, rows int) *session {
	s := &session{Terminal: New(cols, rows)}
	s.SetDisplay(true)
	return s
}

func (s *session) feed(input string) *session {
	for p := []byte(input); len(p) > 0; {
		n, mark := s.Feed(p)
		if mark != nil {
			s.marks = append(s.marks, string(mark))
		}
		s.drain()
		p = p[n:]
	}
	return s
}

func (s *session) drain() {
	s.past = append(s.past, s.TakeHistory()...)
	s.answers = append(s.answers, s.TakeReplies()...)
	s.shown = append(s.shown, s.TakeDisplay()...)
}

func (s *session) text() string {
	s.drain()
	return string(s.past) + string(s.AppendText(nil))
}

// picture is the active screen's rows, joined by "|", without the blank ones at the end.
func (s *session) picture() string {
	var rows []string
	for _, r := range s.Rows() {
		rows = append(rows, r.Text)
	}
	return strings.TrimRight(strings.Join(rows, "|"), "|")
}

func equal[V comparable](t testing.TB, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}
