package main

import (
	"math/rand/v2"
	"time"

	"github.com/ringpool/ringpool/core"
)

// A plan is what stays the same through a round.
type plan struct {
	seed       uint64
	length     time.Duration
	submitters int
	ceiling    int // no max of the round is higher
	capacity   int // at the start
	ending     string
	crashEvery uint32 // about one task in so many, or none if 0

	mixed      bool // there is more than plain tasks
	meddled    bool // the pool is resized and paused
	gauged     bool // running tasks are counted, which slows them and so hides other races
	callerRuns bool // that policy may be chosen
	perWorker  bool // and some set-ups fail
	pinned     bool
	polling    bool
	observed   bool // with hooks, timing and a stall report
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func newPlan(seed uint64, rng *rand.Rand) plan {
	oneIn := func(n int) bool { return rng.IntN(n) == 0 }
	p := plan{
		seed:       seed,
		length:     oneOf(rng, 0, 100*time.Microsecond, time.Millisecond, 5*time.Millisecond, 20*time.Millisecond),
		submitters: oneOf(rng, 1, 2, 4, mostSubmitters),
		ceiling:    oneOf(rng, 1, 2, 3, 8, 64),
		capacity:   oneOf(rng, 0, 1, 5, 64, 1024, 1024, 5000, core.Unbounded),
		ending:     oneOf(rng, "idle", "idle", "Shutdown", "ShutdownNow"),
		crashEvery: oneOf[uint32](rng, 0, 0, 100, 5000, 5000),
		mixed:      oneIn(3), meddled: oneIn(2), gauged: oneIn(2),
		perWorker: oneIn(8), pinned: oneIn(16), polling: oneIn(10), observed: oneIn(6),
	}
	if oneIn(3) {
		// A sprint stays on the steady path, where a rare fault needs the most tasks to show.
		return plan{
			seed: seed, length: 50 * time.Millisecond, submitters: oneOf(rng, 4, mostSubmitters), ceiling: p.ceiling,
			capacity: oneOf(rng, 1024, 5000, core.Unbounded), ending: "idle", meddled: p.meddled,
		}
	}
	p.callerRuns = oneIn(5) && !p.perWorker && !p.pinned
	return p
}

// allowsGoexit reports false if a Goexit could end a goroutine that is running the task for
// itself: a submitter, or a pinned worker's task that is helping.
func (p plan) allowsGoexit() bool { return !p.callerRuns && (!p.pinned || !p.mixed) }

// settings draws a valid set of the options that Reconfigure can change.
func (p plan) settings(rng *rand.Rand) []core.Option {
	most := oneOf(rng, p.ceiling, p.ceiling, 1+rng.IntN(p.ceiling))
	fewest, capacity := oneOf(rng, 0, most, rng.IntN(most+1)), p.capacity
	growFirst := rng.IntN(4) == 0
	keepAlive := oneOf(rng, 0, time.Microsecond, 200*time.Microsecond, time.Minute, time.Minute)
	policies := []core.Policy{core.Abort, core.Block, core.Block, core.Discard}
	if capacity > 0 {
		policies = append(policies, core.DiscardOldest)
	}
	if p.callerRuns {
		policies = append(policies, core.CallerRuns, core.CallerRuns)
	}
	if capacity == core.Unbounded && !growFirst {
		fewest = most
	} else if capacity > 0 && capacity != core.Unbounded {
		capacity = oneOf(rng, capacity, 1+rng.IntN(2*capacity))
	}
	return []core.Option{
		core.WithWorkers(fewest, most), core.WithQueue(capacity), core.WithGrowFirst(growFirst), core.WithPolicy(oneOf(rng, policies...)),
		core.WithKeepAlive(keepAlive), core.WithCoreTimeout(keepAlive > 0 && rng.IntN(3) == 0),
	}
}
