//go:build explore

package explore

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strconv"
	"testing"
	"time"
)

// quickRandomRuns is how many random schedules the quick form adds to a script's bound.
const quickRandomRuns = 1000

// maxBound is where the deep form stops raising the bound.
const maxBound = 8

// Sampled is the bound of a script that is too large for any, and gets random schedules only.
const Sampled = -1

// A Result is what a search found.
type Result struct {
	Runs     int
	Complete bool     // no schedule was left
	Err      error    // the first failure
	Schedule Schedule // of that failure
}

// Exhaust runs the script under every schedule with at most bound preemptions. It gives up when
// more, which is told the number of runs so far, reports false.
func Exhaust(script func(), bound int, more func(runs int) bool) Result {
	return search(script, &exhaustive{bound: bound, seen: map[uint64]visit{}}, more)
}

// Sample runs the script under random schedules for as long as more reports true.
func Sample(script func(), seed uint64, more func(runs int) bool) Result {
	return search(script, &random{rng: rand.New(rand.NewPCG(seed, 0)), odds: 20}, more)
}

// Always is the argument for a search that never gives up.
func Always(int) bool { return true }

func search(script func(), s interface {
	strategy
	next() bool
}, more func(runs int) bool,
) (r Result) {
	defer endCoroutines()
	// Every run makes a pool and drops it, and the live heap is tiny.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	for !r.Complete && more(r.Runs) {
		r.Runs++
		if e := execute(script, s, nil); e.failure != nil {
			r.Err, r.Schedule = e.failure, e.schedule
			return r
		}
		r.Complete = !s.next()
	}
	return r
}

// Check fails the test if the script fails under any schedule with at most bound preemptions, or
// under some random ones. It logs what it covered. The environment can ask for something else:
//
//	EXPLORE_BOUND=2     raise every bound that is 1 or more to at least that
//	EXPLORE_DEEP=10s    after the bound, spend half of that on higher bounds and half on random schedules
//	EXPLORE_SEED=7      seed the random schedules; the default is 1
//	EXPLORE_REPLAY=...  run only that schedule, as a failure prints it
func Check(t *testing.T, bound int, script func()) {
	t.Helper()
	if text := os.Getenv("EXPLORE_REPLAY"); text != "" {
		schedule, err := ParseSchedule(text)
		if err != nil {
			t.Fatalf("EXPLORE_REPLAY: %v", err)
		}
		listing, err := Replay(script, schedule)
		if t.Log("\n" + listing); err != nil {
			t.Fatal(err)
		}
		return
	}
	deep, err := time.ParseDuration(cmp.Or(os.Getenv("EXPLORE_DEEP"), "0"))
	if err != nil {
		t.Fatalf("EXPLORE_DEEP: %v", err)
	}
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("EXPLORE_SEED"), "1"), 10, 64)
	if err != nil {
		t.Fatalf("EXPLORE_SEED: %v", err)
	}
	least, err := strconv.Atoi(cmp.Or(os.Getenv("EXPLORE_BOUND"), "0"))
	if err != nil {
		t.Fatalf("EXPLORE_BOUND: %v", err)
	}
	if bound >= 1 {
		bound = max(bound, least)
	}
	// Lower bounds come first, so that a failure is shown with the fewest preemptions.
	reached, runs, more := Sampled, 0, Always
	for reached < max(bound, maxBound) {
		if reached == bound {
			more = within(deep / 2)
		}
		r := Exhaust(script, reached+1, more)
		if report(t, script, r, fmt.Sprintf("with %d preemptions", reached+1)); !r.Complete {
			break
		}
		reached, runs = reached+1, r.Runs
	}
	more = within(deep / 2)
	r := Sample(script, seed, func(runs int) bool { return runs < quickRandomRuns || more(runs) })
	report(t, script, r, fmt.Sprintf("in random run %d of seed %d", r.Runs, seed))
	t.Logf("exhausted bound %d in %d runs; %d random runs", reached, runs, r.Runs)
}

func within(d time.Duration) func(int) bool {
	deadline := time.Now().Add(d)
	return func(int) bool { return time.Now().Before(deadline) }
}

func report(t *testing.T, script func(), r Result, how string) {
	t.Helper()
	if r.Err != nil {
		listing, _ := Replay(script, r.Schedule)
		t.Fatalf("failed %s: %v\n%sTo replay, run this test alone with EXPLORE_REPLAY=%s", how, r.Err, listing, r.Schedule)
	}
}
