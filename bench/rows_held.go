package bench

import "time"

var manyTimers = row{
	name: "timers-cancel", about: "Schedule a million tasks an hour ahead, then cancel them all.",
	entries: []Entry{Cancel}, tasks: 1_000_000, shape: Shape{Workers: 2, Queue: 1024, Delay: time.Hour}, drive: using(retaining),
	targets: []Target{faster(0.5, afterFunc), atMost(1, UnitRetained)},
}

func timerRows() []row {
	return []row{manyTimers, {
		name: "timers-fire", about: "Schedule 100,000 empty tasks 1 ms ahead on 2 workers, and wait for them all.",
		entries: []Entry{Delay}, tasks: 100_000, shape: Shape{Workers: 2, Queue: 1024, Delay: time.Millisecond}, drive: flow(1, whole),
	}}
}

// priorities is the number of levels in a [Priority] entry.
const priorities = 3

func laneRows() []row {
	slow := every(256)
	return []row{{
		name: "lane-limit", about: "Empty tasks from 4 submitters, at most 4 at once on a pool of 8 workers.",
		entries: []Entry{Limit}, shape: Shape{Workers: 8, Queue: 1024, Limit: 4}, drive: flow(4, whole),
		targets: []Target{faster(2, BestLibrary)},
	}, {
		name: "lane-keyed", about: "Small tasks in order within each of 256 keys, from 4 submitters to 8 workers.",
		entries: []Entry{Keyed}, shape: Shape{Workers: 8, Queue: 1024, Key: func(i int) int { return i % 256 }},
		work: small, drive: flow(4, whole), targets: []Target{faster(1, channel)},
	}, {
		name: "lane-keyed-slow", about: "As lane-keyed from 1 submitter, but one key's tasks sleep for 1 ms: time until all other keys have finished.",
		entries: []Entry{Keyed}, tasks: 64 * 256, shape: Shape{Workers: 8, Queue: 1024, Key: func(i int) int { return i % 256 }},
		work: either(slow, sleep(time.Millisecond), small), drive: untilOthersFinish(slow), targets: []Target{faster(2, channel)},
	}, {
		name: "lane-priority", about: "Empty tasks at 3 priorities in turn, from 4 submitters to 4 workers.",
		entries: []Entry{Priority}, shape: Shape{Workers: 4, Queue: 1024, Key: func(i int) int { return i % priorities }},
		drive: flow(4, whole),
	}}
}
