package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

const figuresBegin, figuresEnd = "<!-- make figures: begin -->\n", "<!-- make figures: end -->\n"

// table is every figure so far, as rows of Markdown.
var table strings.Builder

func tabulate(work, figures, value, goal string, missed bool) {
	if missed {
		value = "**" + value + "**"
	}
	fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", strings.ReplaceAll(work, "|", `\|`), figures, value, goal)
}

// splitPage returns what comes before a page's figures, and what comes after.
func splitPage(path string) (before, after string) {
	before, rest, _ := strings.Cut(readText(path), figuresBegin)
	_, after, found := strings.Cut(rest, figuresEnd)
	require(found, "%s lacks the lines %q and %q", path, figuresBegin, figuresEnd)
	return before, after
}

func writeFigures(path, summary string) {
	before, after := splitPage(path)
	figures := fmt.Sprintf("%s\n%s\n\n| Work / beside | Measured | Result | At most |\n|---|---|---|---|\n%s\n", machine(), summary, &table)
	check(os.WriteFile(path, []byte(before+figuresBegin+figures+figuresEnd+after), 0o600))
}

func machine() string {
	number := regexp.MustCompile(`\d+\.\d+[a-z]?`)
	version := func(program, flag string) string { return number.FindString(output(exec.Command(program, flag))) }
	processor := runtime.GOARCH
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindStringSubmatch(readText("/proc/cpuinfo")); name != nil {
		processor = name[1]
	}
	return fmt.Sprintf("One run on %d cores (%s), with Linux %s, Go %s, tmux %s, bash %s, GNU grep %s and Node %s.", runtime.NumCPU(), processor,
		version("uname", "-r"), number.FindString(runtime.Version()), version("tmux", "-V"), version("bash", "--version"), version("grep", "-V"), version("node", "-v"))
}
