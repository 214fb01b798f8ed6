package bench

import (
	"time"

	"github.com/ringpool/ringpool/core"
)

// small is a task of about the size at which a program starts to think of doing it in parallel.
var small = hash(64)

var (
	manyFutures = row{
		name: "futures", about: "Submit 100,000 small tasks for futures to 2 workers, then get them all.",
		entries: []Entry{Futures}, tasks: 100_000, shape: sized(2), work: small, drive: flow(1, whole),
		targets: []Target{faster(2, BestLibrary), atMost(2.01, UnitAllocs)},
	}
	bigGroup = row{
		name: "group", about: "One group of 100,000 small tasks, at most 2 at once.",
		entries: []Entry{Group}, needs: BoundsWorkers, tasks: 100_000, shape: sized(2), work: small, drive: flow(1, whole),
		targets: []Target{faster(2, BestLibrary)},
	}
	bigMap = row{
		name: "map", about: "Map over a million integers on 2 workers, with next to no work for each.",
		entries: []Entry{Map}, tasks: 1_000_000, shape: sized(2), drive: flow(1, whole),
		targets: []Target{faster(2, "conc")},
	}
)

func resultRows() []row {
	return []row{manyFutures, {
		name: "future-one", about: "Submit one empty task for a future to 2 workers, and get it.",
		entries: []Entry{Futures}, shape: sized(2), drive: using(roundTrips), targets: []Target{faster(1, BestLibrary)},
	}, {
		name: "invoke-all", about: "Get the outcomes of 100 small tasks at a time from 2 workers.",
		entries: []Entry{InvokeAll, Futures}, shape: sized(2), work: small, drive: flow(1, 100),
	}, bigGroup, {
		name: "group-of-4", about: "A new group for every 4 small tasks, as for a request; 4 workers.",
		entries: []Entry{Group}, needs: BoundsWorkers, shape: sized(4), work: small, drive: flow(1, 4),
		targets: []Target{faster(1, "errgroup")},
	}, bigMap, {
		name: "map-uneven", about: "Map over 10,000 items on 2 workers. The last 200 hash 256 KiB, the others 64 bytes.",
		entries: []Entry{Map}, tasks: 10_000, shape: sized(2), drive: flow(1, whole), ideal: true,
		work: either(func(i int) bool { return i >= 9_800 }, hash(256<<10), small),
	}, {
		name: "map-stream", about: "An ordered streaming map of small tasks on 2 workers, with a window of 64.",
		entries: []Entry{Stream}, shape: Shape{Workers: 2, Queue: 64}, work: small, drive: flow(1, whole),
	}}
}

// tenfold is r at ten times the size, beside ringpool at r's own size.
func tenfold(r row, rounds int) row {
	const base = "base-size"
	r.about = "As " + r.name + ", at ten times the size, beside ringpool at the base size."
	r.name += "-10x"
	r.extras = []extra{{name: base, role: Reference, open: r.opener(ringpoolLibrary()), tasks: r.tasks}}
	r.tasks *= 10
	r.rounds, r.only = rounds, []string{}
	// Linear cost would be 1, less what falls out of the caches. Quadratic would be 0.1.
	r.targets = []Target{faster(0.5, base)}
	return r
}

func scaleRows() []row {
	const sleepers = 50_000
	return []row{tenfold(manyFutures, 3), tenfold(bigGroup, 3), tenfold(bigMap, 3), tenfold(manyTimers, 1), {
		name: "idle-workers", quick: true, unit: UnitRetained,
		about: "Memory for each of 2,000 idle workers, and its CPU time over 50 ms, beside a parked goroutine.",
		tasks: 2_000, shape: Shape{Workers: 2_000, Queue: 1, Cold: true}, drive: idleWorkers(50 * time.Millisecond),
		only: []string{channel, "mutex", "ants"}, extras: []extra{{name: parked, role: Reference, open: parkedGoroutines}},
		// 250 ns for each worker is 1% of a core for the pool, and above the noise of the process.
		targets: []Target{atMost(1024, UnitRetained).over(parked), atMost(250, UnitCPU).over(parked)},
	}, {
		name: "sleeps", quick: true, rounds: 3,
		about:   "A million sleeps of 10 ms from 1 submitter, on up to 50,000 workers, from cold. ringpool grows first, so it reuses an idle worker as ants does; ringpool-fixed has the default order, and starts all 50,000.",
		subject: waiting(core.WithGrowFirst(true)),
		extras:  []extra{{name: "ringpool-fixed", role: Subject, open: waiting()}},
		tasks:   1_000_000, shape: Shape{Workers: sleepers, Queue: 1024, Cold: true}, needs: BoundsWorkers,
		work: sleep(10 * time.Millisecond), drive: withPeak(fromCold),
		targets: []Target{faster(1.5, "ants"), faster(1, "ants").in(UnitPeak)},
	}}
}
