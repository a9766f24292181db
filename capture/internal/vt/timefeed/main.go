// Timefeed prints how long the emulator takes over a file. Package bench runs it, as it cannot import the emulator.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/vt"
)

func main() {
	cols, rows := flag.Int("cols", 80, "the screen's width"), flag.Int("rows", 24, "the screen's height")
	flag.Parse()
	data, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	start := time.Now()
	t := vt.New(*cols, *rows)
	for read := range slices.Chunk(data, 32<<10) {
		t.Feed(read)
		t.TakeHistory()
	}
	elapsed := time.Since(start)
	if t.Line() != int64(bytes.Count(data, []byte("\n"))) {
		log.Fatalf("the emulator ended on line %d", t.Line())
	}
	fmt.Print(elapsed)
}
