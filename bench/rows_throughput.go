package bench

import (
	"fmt"
	"time"

	"github.com/ringpool/ringpool/core"
)

// noAllocs allows for the few allocations of a pool's start and end.
var noAllocs = atMost(0.01, UnitAllocs)

func throughputRows() []row {
	var rows []row
	for _, s := range [][2]int{{1, 2}, {8, 8}, {100, 1000}} {
		rows = append(rows, row{
			name: fmt.Sprintf("empty-%dx%d", s[0], s[1]), quick: true,
			about: fmt.Sprintf("Empty tasks through ExecuteWait; submitters: %d, workers: %d.", s[0], s[1]),
			shape: sized(s[1]), drive: flow(s[0], whole),
			targets: []Target{faster(2, BestBaseline), faster(4, BestLibrary), noAllocs},
		})
	}
	cpuTargets := []Target{faster(1, channel), faster(0.95, Ideal)}
	return append(rows, row{
		name: "batch", quick: true, about: "Empty tasks in batches of 256, from 1 submitter to 2 workers. Rivals have no batch call, and loop.",
		entries: []Entry{Batch, Execute}, shape: sized(2), drive: flow(1, 256),
		targets: []Target{faster(4, channel)},
	}, row{
		name: "cpu-short", quick: true, about: "SHA-256 of 1 KiB, from 4 submitters to 2 workers.",
		shape: sized(2), work: hash(1 << 10), drive: flow(4, whole), ideal: true, targets: cpuTargets,
	}, row{
		name: "cpu-long", quick: true, about: "SHA-256 of 32 KiB, from 4 submitters to 2 workers.",
		shape: sized(2), work: hash(32 << 10), drive: flow(4, whole), ideal: true, targets: cpuTargets,
	}, row{
		name: "round-trip", quick: true, about: "Submit an empty task to 2 workers and wait for it on the caller's own channel.",
		shape: sized(2), drive: using(roundTrips), targets: []Target{faster(1, channel)},
	}, row{
		name: "bursts", quick: true, about: "Bursts of 64 hashes of 1 KiB on 8 workers, each awaited. The 1 ms between bursts counts as CPU time only.",
		tasks: 64 * 40, shape: sized(8), work: hash(1 << 10), drive: bursts(64, time.Millisecond),
	})
}

// SizePrefix begins the names of the workloads that differ only in the size of a task.
const SizePrefix = "size-"

func sizeRows() []row {
	var rows []row
	for _, size := range []int{64, 512, 4 << 10, 32 << 10, 256 << 10} {
		rows = append(rows, row{
			name: fmt.Sprintf("%s%dB", SizePrefix, size), about: fmt.Sprintf("SHA-256 of %d bytes, from 1 submitter to 2 workers.", size),
			shape: sized(2), work: hash(size), drive: flow(1, whole), ideal: true,
		})
	}
	return rows
}

func entryRows() []row {
	return []row{{
		name: "execute", quick: true, about: "Empty tasks through Execute with the Block policy, from 1 submitter to 2 workers.",
		subject: executing(core.WithPolicy(core.Block)), shape: sized(2), drive: flow(1, whole),
		targets: []Target{faster(0.95, BestRival), noAllocs},
	}, {
		name: "typed", quick: true, about: "Integers to one handler, from 1 submitter to 2 workers.",
		entries: []Entry{Typed}, shape: sized(2), drive: flow(1, whole),
		targets: []Target{faster(0.95, BestRival), noAllocs},
	}, {
		name: "hooks", about: "Empty tasks with a before and an after hook, from 1 submitter to 2 workers.",
		entries: []Entry{Hooked}, shape: sized(2), drive: flow(1, whole),
	}, {
		name: "timing", about: "Empty tasks from 1 submitter to 2 workers, with 1 task in 256 timed, beside the same pool untimed.",
		subject: waiting(core.WithTiming(256)), shape: sized(2), drive: flow(1, whole), only: []string{},
		extras: []extra{{name: "untimed", role: Reference, open: waiting()}}, targets: []Target{faster(0.9, "untimed")},
	}, {
		name: "hand-off", about: "Empty tasks with no queue, from 8 submitters to 8 workers.",
		shape: Shape{Workers: 8}, needs: BoundsBacklog, without: []string{"mutex"}, drive: flow(8, whole),
	}, {
		name: "unbounded", about: "Empty tasks through a queue with no limit, from 8 submitters to 8 workers.",
		entries: []Entry{Unbounded}, shape: sized(8), drive: flow(8, whole),
	}, {
		name: "pinned", about: "Empty tasks from 1 submitter to 2 workers that are locked to threads.",
		entries: []Entry{Pinned}, shape: sized(2), drive: flow(1, whole), targets: []Target{faster(2, channel)},
	}, {
		name: "short-lived", about: "Create a pool of 4 workers and a queue of 16, run 16 empty tasks, and close it.",
		shape: Shape{Workers: 4, Queue: 16, Cold: true}, drive: shortLived(16),
	}}
}

// policyRows time a policy alone: the pool stays saturated, so every contender refuses as often.
func policyRows() []row {
	shape := Shape{Workers: 2, Queue: 64}
	none := saturated(shape, func(i, filled, _ int) bool { return i < filled })
	all := saturated(shape, func(int, int, int) bool { return true })
	newest := saturated(shape, func(i, _, total int) bool { return i < shape.Workers || i >= total-shape.Queue })
	return []row{{
		name: "policy-abort", about: "Submit to a saturated pool, which refuses.",
		entries: []Entry{Abort}, shape: shape, drive: none,
	}, {
		name: "policy-discard", about: "Submit to a saturated pool, which drops the task.",
		entries: []Entry{Abort}, subject: executing(core.WithPolicy(core.Discard)), shape: shape, drive: none,
	}, {
		name: "policy-discard-oldest", about: "Submit to a saturated pool, which drops its oldest task.",
		entries: []Entry{DropOldest}, shape: shape, drive: newest,
	}, {
		name: "policy-caller-runs", about: "Submit to a saturated pool, which runs the task on the submitter.",
		entries: []Entry{CallerRuns}, shape: shape, drive: all,
	}, {
		name: "policy-own", about: "Submit to a saturated pool, whose user's policy runs the task.",
		entries: []Entry{CallerRuns}, shape: shape, drive: all,
		subject: executing(core.WithPolicy(core.PolicyFunc(func(task func()) error { task(); return nil }))),
	}, {
		name: "policy-block", about: "Hashes of 1 KiB from 16 submitters that keep a queue of 64 full, to 2 workers.",
		subject: executing(core.WithPolicy(core.Block)), needs: BoundsBacklog,
		shape: shape, work: hash(1 << 10), drive: flow(16, whole),
	}}
}

func queueRows() []row {
	var rows []row
	for _, n := range []int{1, 4} {
		rows = append(rows, row{
			name:    fmt.Sprintf("lfqueue-%dx%d", n, n),
			about:   fmt.Sprintf("Integers through a bare queue of 1,024; producers and consumers: %d each.", n),
			entries: []Entry{Queue}, shape: sized(n), drive: flow(n, whole),
		})
	}
	return rows
}

func shapeRows() []row {
	return []row{{
		name: "queue-of-1", about: "Empty tasks through a queue of 1, from 4 submitters to 4 workers.",
		shape: Shape{Workers: 4, Queue: 1}, needs: BoundsBacklog, drive: flow(4, whole),
	}, {
		name: "queue-of-65536", about: "Empty tasks through a queue of 65,536, from 4 submitters to 4 workers.",
		shape: Shape{Workers: 4, Queue: 65536}, drive: flow(4, whole),
	}, {
		name: "workers-1", about: "Empty tasks from 4 submitters to 1 worker.",
		shape: sized(1), needs: BoundsWorkers, drive: flow(4, whole),
	}, {
		name: "workers-3", about: "Empty tasks from 4 submitters to 3 workers.",
		shape: sized(3), drive: flow(4, whole),
	}, {
		name: "procs-1", about: "Empty tasks from 8 submitters to 8 workers, at GOMAXPROCS 1.",
		procs: 1, shape: sized(8), drive: flow(8, whole),
	}, {
		name: "procs-8", about: "Empty tasks from 8 submitters to 8 workers, at GOMAXPROCS 8.",
		procs: 8, shape: sized(8), drive: flow(8, whole),
	}, {
		name: "mixed", about: "Hashes of 1 KiB, but 1 task in 100 sleeps for 1 ms; 4 submitters, 64 workers.",
		shape: sized(64), needs: BoundsWorkers, drive: flow(4, whole),
		work: either(every(100), sleep(time.Millisecond), hash(1<<10)),
	}, {
		name: "new-closures", about: "A new closure for each task, which allocates 256 bytes; 4 submitters, 4 workers.",
		shape: sized(4), work: makeGarbage, drive: freshClosures(flow(4, whole)),
	}, {
		name: "workers-10000", about: "Empty tasks from 4 submitters to 10,000 workers.",
		tasks: 250_000, shape: sized(10_000), drive: flow(4, whole),
	}}
}
