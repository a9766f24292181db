package main

import (
	"fmt"
	"slices"
	"time"
)

// A trial does its work once and returns how long the part that counts took.
type trial func() time.Duration

func timed(work func()) trial {
	return func() time.Duration {
		start := time.Now()
		work()
		return time.Since(start)
	}
}

// medians runs the trials in turn, starting each round with the next one, so that all meet the same noise.
func medians(rounds int, trials ...trial) []time.Duration {
	samples := make([][]time.Duration, len(trials))
	for round := range rounds {
		for turn := range trials {
			i := (round + turn) % len(trials)
			samples[i] = append(samples[i], trials[i]())
		}
	}
	middle := make([]time.Duration, len(trials))
	for i := range samples {
		middle[i] = median(samples[i])
	}
	return middle
}

func median(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return (samples[len(samples)/2] + samples[(len(samples)-1)/2]) / 2
}

const (
	noGoal = 0
	// level is the ratio up to which two times count as equal: two runs of the same work differ by that much.
	level = 1.05
)

var goalsSet, goalsHeld int

func reportRatio(work string, ours, theirs time.Duration, most float64) {
	report(work, short(ours)+" / "+short(theirs), float64(ours)/float64(theirs), "x", most)
}

func report(work, figures string, value float64, unit string, most float64) {
	verdict := ""
	if most != noGoal {
		goalsSet++
		verdict = "MISSED"
		if value <= most {
			goalsHeld++
			verdict = "holds "
		}
		verdict += fmt.Sprintf(" (at most %g%s)", most, unit)
	}
	fmt.Printf("%-66s %21s %12s  %s\n", work, figures, fmt.Sprintf("%.2f%s", value, unit), verdict)
}

func short(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%d µs", d.Microseconds())
}
