package bench

import "time"

func scaleRows() []row {
	return []row{{
		name: "idle-workers", quick: true, unit: UnitRetained,
		about: "Memory for each of 2,000 idle workers, and its CPU time over 50 ms, beside a parked goroutine.",
		tasks: 2_000, shape: Shape{Workers: 2_000, Queue: 1, Cold: true}, drive: idleWorkers(50 * time.Millisecond),
		only: []string{channel, "mutex", "ants"}, extras: []extra{{name: parked, role: Reference, open: parkedGoroutines}},
		// 250 ns for each worker is 1% of a core for the pool, and above the noise of the process.
		targets: []Target{atMost(1024, UnitRetained).over(parked), atMost(250, UnitCPU).over(parked)},
	}, {
		name: "sleeps", quick: true, about: "A million sleeps of 10 ms from 1 submitter, on up to 50,000 workers, from cold.",
		tasks: 1_000_000, shape: Shape{Workers: 50_000, Queue: 1024, Cold: true}, needs: BoundsWorkers,
		work: sleep(10 * time.Millisecond), drive: withPeak(fromCold),
		targets: []Target{faster(1.5, "ants"), faster(1, "ants").in(UnitPeak)},
	}}
}
