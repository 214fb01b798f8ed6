package bench

import (
	"fmt"
	"time"

	"github.com/ringpool/ringpool/core"
)

// Subjects of the latency workloads, besides [Ringpool].
const (
	polling       = "ringpool-polling"
	pollingPinned = "ringpool-polling-pinned"
	pollingFuture = "ringpool-polling-future"
)

// poll outlasts the longest gap between tasks in any latency workload.
var poll = core.WithPolling(time.Millisecond)

func latencyRows() []row {
	var rows []row
	for _, load := range []struct{ rate, tasks int }{{5_000, 1_000}, {100_000, 5_000}, {1_000_000, 25_000}} {
		rows = append(rows, row{
			name: fmt.Sprintf("continue-%dk", load.rate/1000), unit: UnitP50, tasks: load.tasks,
			about: fmt.Sprintf("Submit and keep running, %d hashes of 1 KiB a millisecond to 2 workers: time until the task starts.", load.rate/1000),
			shape: sized(2), work: hash(1 << 10), drive: openLoop(load.rate, false),
			extras: []extra{
				{name: polling, role: Subject, open: waiting(poll)},
				{name: pollingPinned, role: Subject, open: waiting(poll, core.WithPinnedThreads())},
			},
			targets: []Target{
				faster(1, channel),
				faster(100, BestRival).by(polling),
				faster(10, BestRival).by(polling).in(UnitP99),
			},
		})
	}
	waiters := []extra{
		{name: polling, role: Subject, open: waiting(poll)},
		{name: pollingFuture, role: Subject, open: futures(poll)},
	}
	waitTargets := []Target{faster(1, channel), faster(1, channel).by(pollingFuture), faster(1.0/3, channel).by(polling)}
	for _, load := range []struct{ rate, tasks int }{{10_000, 1_000}, {200_000, 5_000}} {
		rows = append(rows, row{
			name: fmt.Sprintf("wait-%dk", load.rate/1000), unit: UnitP50, tasks: load.tasks,
			about: fmt.Sprintf("Submit and wait, %d hashes of 1 KiB a millisecond to 2 workers: time until the submitter resumes.", load.rate/1000),
			shape: sized(2), work: hash(1 << 10), drive: openLoop(load.rate, true),
			extras: waiters, targets: waitTargets,
		})
	}
	return append(rows, row{
		name: "round-trip-polling", about: "Submit an empty task to 2 workers and wait for it, back to back, with and without polling.",
		shape: sized(2), drive: using(roundTrips), only: []string{channel}, extras: waiters, targets: waitTargets[1:],
	})
}
