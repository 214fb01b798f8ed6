//go:build explore

package explore_test

import (
	"errors"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
)

// patience is how long a submitter may be left waiting beside room.
const patience = time.Millisecond

// rest waits until nothing can run, and checks that the pool has no reason to do more.
func (s *scene) rest() (stats core.Stats) {
	explore.Rest()
	explore.Unexplored(func() {
		if stats = s.pool.Stats(); stats.Waiting > 0 {
			explore.Sleep(patience)
			explore.Rest()
			stats = s.pool.Stats()
		}
		s.checkStaffing(stats)
		s.checkCounts(stats)
	})
	return stats
}

func (s *scene) checkStaffing(stats core.Stats) {
	require := func(ok bool, what string) { explore.Require(ok, "at rest, %s: %v", what, stats) }
	allBusy := stats.Active == stats.Workers
	require(s.nested || stats.Active == int(s.running.Load()), "Active is not the number of running tasks")
	require(allBusy || stats.Workers <= stats.Max, "an idle worker is beyond max")
	require(stats.Waiting == 0 || stats.State == core.Running, "a submitter waits on a pool that is shut down")
	require(stats.Waiting == 0 || stats.Queued >= stats.Capacity, "a submitter waits beside room in the queue")
	if stats.Paused {
		return
	}
	require(allBusy || stats.Queued+stats.Waiting == 0, "a worker sleeps beside work")
	if !s.understaffed {
		require(stats.Queued == 0 || stats.Workers >= max(stats.Core, 1), "a task waits although a worker could start")
		require(stats.Waiting == 0 || stats.Workers >= stats.Max, "a submitter waits although a worker could start")
	}
}

func (s *scene) checkCounts(stats core.Stats) {
	var accepted, ended uint64
	for _, t := range s.tasks {
		if t.accepted {
			accepted++
		}
		ended += uint64(t.ends)
	}
	explore.Require(stats.Discarded == uint64(s.dropped), "the discard hook was called %d times: %v", s.dropped, stats)
	if !s.uncounted {
		explore.Require(stats.Completed+stats.CallerRan == ended, "%d tasks have ended: %v", ended, stats)
		explore.Require(stats.Accepted == accepted, "%d submissions returned nil: %v", accepted, stats)
	}
}

// end lets every task finish, shuts the pool down, and checks the fate of each submission. The
// clock moves only as far as it must, so that no keep-alive rescues a stranded task.
func (s *scene) end() {
	s.rest()
	explore.Unexplored(func() {
		s.open()
		if s.rest().State == core.Running { // a second Shutdown could make up for a fault in the first
			s.pool.Shutdown()
		}
		stats := s.rest()
		explore.Require(stats.State == core.Terminated && stats.Workers+stats.Queued == 0, "the pool did not terminate: %v", stats)
		explore.Require(s.actors == 0, "%d calls never returned", s.actors)
		explore.Require(stats.Accepted == stats.Completed+stats.Discarded+stats.CallerRan+stats.Removed, "the counts do not add up: %v", stats)
		explore.Require(stats.Panicked == uint64(s.panics), "the panic handler was called %d times: %v", s.panics, stats)
		explore.Require(s.atClose < 0 || s.atClose == len(s.started), "a task started after Close had returned")
		for i, t := range s.tasks {
			t.checkPromise(i)
		}
		explore.Sleep(patience)
		explore.Rest()
		explore.Require(explore.Others() == 0, "%d goroutines, timers or watches outlived the pool", explore.Others())
	})
}

func (t *task) checkPromise(i int) {
	fates := t.runs + t.returned + t.discarded
	ok := t.accepted && fates == 1 || t.refused && fates == 0
	if t.outcome != nil {
		err := t.outcome()
		explore.Require(!errors.Is(err, errUnsettled), "the future of task %d never settled", i)
		ok = t.runs == 1 || t.runs == 0 && err != nil
	}
	explore.Require(ok && t.ends == t.runs, "the promise is broken for task %d: %+v", i, *t)
}

var errUnsettled = errors.New("unsettled")
