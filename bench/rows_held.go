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
