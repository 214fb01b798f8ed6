package bench

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// inline is a workload whose only contender hands each task to submit, on the caller.
func inline(r row, submit func(t *Tasks, i int) error) (*Runner, Contender) {
	r.name, r.only = "test", []string{}
	r.subject = func(_ Shape, t *Tasks) (Pool, error) {
		return Pool{Close: Closer(nil), Submit: Each(t.Indices(), func(i int) error { return submit(t, i) })}, nil
	}
	if r.drive == nil {
		r.drive = flow(1, whole)
	}
	w := r.workload("", nil)
	return NewRunner(w), w.Contenders[0]
}

func runOnce(t *Tasks, i int) error { t.Run(i); return nil }

func TestRunFailsUnlessEveryTaskRanOnce(t *testing.T) {
	for _, tc := range []struct {
		name string
		runs map[int]int // tasks that do not run exactly once
		want string
	}{
		{"a lost task", map[int]int{41: 0}, "test/ringpool: task 41 of 100 ran 0 times, want 1"},
		{"a repeated task", map[int]int{99: 2}, "task 99 of 100 ran 2 times"},
		{"a repeat that makes up for a loss", map[int]int{0: 0, 7: 2}, "task 0 of 100 ran 0 times"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			runner, c := inline(row{}, func(tasks *Tasks, i int) error {
				runs, odd := tc.runs[i]
				if !odd {
					runs = 1
				}
				for range runs {
					tasks.Run(i)
				}
				return nil
			})
			if _, err := runner.Run(t.Context(), c, 100); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Fatalf("got %v, want %q", err, tc.want)
			}
		})
	}
}

func TestAnEarlierRunDoesNotHideALostTask(t *testing.T) {
	lose := false
	runner, c := inline(row{}, func(tasks *Tasks, i int) error {
		if !lose || i != 3 {
			tasks.Run(i)
		}
		return nil
	})
	if _, err := runner.Run(t.Context(), c, 10); err != nil {
		t.Fatal(err)
	}
	lose = true
	if _, err := runner.Run(t.Context(), c, 10); err == nil {
		t.Fatal("the second run passed without task 3")
	}
}

func TestPolicyRowFailsIfARefusedTaskRuns(t *testing.T) {
	abort := policyRows()[0]
	abort.subject = channelLibrary().Entries[CallerRuns]
	w := abort.workload("", nil)
	_, err := NewRunner(w).Run(t.Context(), w.Contenders[0], 10)
	if err == nil || !strings.Contains(err.Error(), "ran 1 times, want 0") {
		t.Fatalf("got %v", err)
	}
}

func TestRunReturnsThePoolsError(t *testing.T) {
	runner, c := inline(row{}, func(*Tasks, int) error { return errFull })
	if _, err := runner.Run(t.Context(), c, 1); !errors.Is(err, errFull) {
		t.Fatalf("got %v", err)
	}
}

func TestRunLeavesAStuckPoolWhenItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stuck := make(chan struct{})
	defer close(stuck)
	runner, c := inline(row{}, func(*Tasks, int) error { cancel(); <-stuck; return nil })
	if _, err := runner.Run(ctx, c, 1); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestFiguresArePerTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		work := func(i int) { time.Sleep(time.Microsecond); makeGarbage(i) }
		runner, c := inline(row{tasks: 4000, work: work}, runOnce)
		result, err := runner.Run(t.Context(), c, 10_000) // three laps
		if err != nil {
			t.Fatal(err)
		}
		v := result.Values
		if v[UnitTime] != 1000 || int(v[UnitAllocs]) != 1 || int(v[UnitBytes])/garbageSize != 1 {
			t.Fatalf("got %v, want 1000 ns and one allocation of %d bytes", v, garbageSize)
		}
	})
}

func TestSizeFillsTheDuration(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runner, c := inline(row{work: sleep(time.Microsecond)}, runOnce)
		if n, err := runner.Size(t.Context(), c, 20*time.Millisecond); n != 20_000 || err != nil {
			t.Fatalf("got %d, %v; want 20000", n, err)
		}
	})
}

func TestGapsBetweenBurstsAreOffTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runner, c := inline(row{work: sleep(time.Microsecond), drive: bursts(4, time.Second)}, runOnce)
		if result, err := runner.Run(t.Context(), c, 10); result.Values[UnitTime] != 1000 || err != nil {
			t.Fatalf("got %v, %v; want 1000 ns", result.Values, err)
		}
	})
}

// Tasks are due every nanosecond and each holds the submitter for a second, so the task in the
// middle starts 50 seconds late. Timed from its actual submission, it would not be late at all.
func TestLatencyCountsFromWhenATaskWasDue(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("hrtime reads a clock that synctest does not control")
	}
	synctest.Test(t, func(t *testing.T) {
		runner, c := inline(row{work: sleep(time.Second), drive: openLoop(1e9, false)}, runOnce)
		result, err := runner.Run(t.Context(), c, 101)
		if got := time.Duration(result.Values[UnitP50]).Round(time.Second); got != 50*time.Second || err != nil {
			t.Fatalf("got %v, %v; want 50s", got, err)
		}
	})
}
