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

const skipped time.Duration = -1

// everyOtherRound is for slow work whose result is never close.
func everyOtherRound(t trial) trial {
	calls := 0
	return func() time.Duration {
		if calls++; calls%2 == 0 {
			return skipped
		}
		return t()
	}
}

// medians runs the trials in turn, starting each round with the next one, so that all meet the same noise.
func medians(rounds int, trials ...trial) []time.Duration {
	samples := make([][]time.Duration, len(trials))
	for round := range rounds {
		for turn := range trials {
			i := (round + turn) % len(trials)
			if took := trials[i](); took != skipped {
				samples[i] = append(samples[i], took)
			}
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
	result, goal, verdict := fmt.Sprintf("%.2f%s", value, unit), "", ""
	missed := most != noGoal && value > most
	if most != noGoal {
		goalsSet++
		if goal, verdict = fmt.Sprint(most, unit), "MISSED"; !missed {
			goalsHeld++
			verdict = "holds "
		}
		verdict += " (at most " + goal + ")"
	}
	fmt.Printf("%-70s %21s %12s  %s\n", work, figures, result, verdict)
	tabulate(work, figures, result, goal, missed)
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
