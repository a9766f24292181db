package vt

import (
	"fmt"
	"strings"
	"testing"
)

func repeated(size int, piece func(i int) string) []byte {
	var data []byte
	for i := 0; len(data) < size; i++ {
		data = append(data, piece(i)...)
	}
	return data
}

func seqLine(i int) string { return fmt.Sprintf("%d\r\n", 1_000_000+i) }

func logLine(i int) string {
	return fmt.Sprintf("\x1b[2m2025-01-02T10:%02d:%02d.%03dZ\x1b[0m \x1b[1;%dmINFO\x1b[0m \x1b[38;5;%dmserver::http\x1b[0m "+
		"GET /api/items/%d status=\x1b[32m200\x1b[0m took %d ms\r\n", i/60%60, i%60, i%1000, 31+i%6, i%256, i, i%97)
}

func cjkLine(i int) string {
	return strings.Repeat("終端の出力を読む、한국어와 中文。", 1+i%4) + "\r\n"
}

func redrawnRow(i int) string {
	return fmt.Sprintf("\x1b[%d;1H\x1b[3%d;4%dm%6d\x1b[m │ %s\x1b[K", 1+i%24, i%8, (i+3)%8, i, strings.Repeat("task ", 8+i%6))
}

func truecolorCell(i int) string {
	return fmt.Sprintf("\x1b[48;2;%d;%d;%dm ", i&255, i>>8&255, i>>16&255)
}

// intake feeds data as a holder does, a read at a time.
func intake(t *Terminal, data []byte) {
	for len(data) > 0 {
		n, _ := t.Feed(data[:min(len(data), 32<<10)])
		t.TakeHistory()
		t.TakeReplies()
		t.TakeDisplay()
		data = data[n:]
	}
}

func BenchmarkFeed(b *testing.B) {
	for _, work := range []struct {
		name  string
		piece func(int) string
	}{{"seq", seqLine}, {"log", logLine}, {"cjk", cjkLine}, {"redraw", redrawnRow}, {"truecolor", truecolorCell}} {
		data := repeated(4<<20, work.piece)
		for _, display := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/display=%v", work.name, display), func(b *testing.B) {
				t := New(80, 24)
				t.SetDisplay(display)
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				for b.Loop() {
					intake(t, data)
				}
			})
		}
	}
}
