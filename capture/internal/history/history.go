// Package history keeps a terminal's transcript on disk.
//
// The transcript is plain UTF-8 text in segment files, each named after the number of its first
// line. The names are the index, so there is none to tear. A checkpoint file holds the lines that
// were still on the screen.
package history

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	segmentSuffix  = ".log"
	checkpointFile = "screen.json"
)

var lineFeed = []byte{'\n'}

func segmentPath(dir string, firstLine int64) string {
	return filepath.Join(dir, fmt.Sprintf("%016d%s", firstLine, segmentSuffix))
}

// listSegments returns the first line of each segment, in order.
func listSegments(dir string) ([]int64, error) {
	entries, err := os.ReadDir(dir)
	var firsts []int64
	for _, entry := range entries {
		number, isSegment := strings.CutSuffix(entry.Name(), segmentSuffix)
		if first, err := strconv.ParseInt(number, 10, 64); isSegment && err == nil && first >= 0 {
			firsts = append(firsts, first)
		}
	}
	return firsts, err
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, lineFeed)) }

// skipLines returns the text after n line feeds, or nothing if it has fewer.
func skipLines(text []byte, n int64) []byte {
	const stride = 4096 // counting a block is far faster than finding each of its line feeds
	for len(text) > stride {
		inBlock := countLines(text[:stride])
		if inBlock >= n {
			break
		}
		text, n = text[stride:], n-inBlock
	}
	for ; n > 0 && len(text) > 0; n-- {
		_, text, _ = bytes.Cut(text, lineFeed)
	}
	return text
}
