//go:build explore

package explore_test

import (
	"context"
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/internal/shim"
)

// eachLine explores a script on one worker and a full queue, for each way of serving waiters.
// Calling finish lets the running task end. Those in the queue block.
func eachLine(t *testing.T, bound int, script func(s *scene, finish func())) {
	for _, c := range []struct {
		name     string
		capacity int
	}{{"hand-off", 0}, {"short queue", 1}, {"long queue", 32}} {
		t.Run(c.name, func(t *testing.T) {
			check(t, bound, func(s *scene) {
				first := make(chan struct{}, 1)
				s.given(func() { s.execute(func() { shim.Recv2(first, s.gate) }) })
				s.fill(c.capacity)
				script(s, func() { shim.Signal(first) })
			}, core.Single(), core.WithQueue(c.capacity))
		})
	}
}

func TestExploreWaitingSubmitterAgainstATaker(t *testing.T) {
	eachLine(t, 3, func(s *scene, finish func()) {
		s.race(finish, func() { s.executeWait(background, s.block) })
	})
}

func TestExploreWaitingSubmittersAgainstADrainingQueue(t *testing.T) {
	eachLine(t, 1, func(s *scene, _ func()) {
		submit := func() { s.executeWait(background, nil) }
		s.race(s.open, submit, submit)
	})
}

func TestExploreWaitingSubmitterAgainstItsCancellation(t *testing.T) {
	eachLine(t, 1, func(s *scene, finish func()) {
		ctx, cancel := explore.WithCancel()
		s.given(func() {
			s.start(func() { s.executeWait(ctx, s.block, context.Canceled) })
			s.start(func() { s.executeWait(background, s.block) }) // gets the room that the first gives up
		})
		s.race(finish, cancel)
	})
}

func TestExploreOverdueSubmitterComesBeforeANewcomer(t *testing.T) {
	eachLine(t, 2, func(s *scene, finish func()) {
		s.given(func() { s.race(func() { s.executeWait(background, s.block) }) })
		s.race(finish, func() { explore.Require(s.execute(s.block, core.ErrSaturated).refused, "a newcomer took the room") })
	})
}

func TestExploreWaitingSubmittersWhenThePoolGrows(t *testing.T) {
	grow := func(option func(core.Stats) core.Option) func(*scene, func()) {
		return func(s *scene, _ func()) {
			s.limit = 3
			var more core.Option
			submit := func() { s.executeWait(background, s.block) }
			s.given(func() { more = option(s.pool.Stats()); s.start(submit) })
			s.race(submit, func() { s.reconfigure(more) })
		}
	}
	t.Run("core", func(t *testing.T) { eachLine(t, 1, grow(func(core.Stats) core.Option { return core.Fixed(3) })) })
	t.Run("max", func(t *testing.T) {
		eachLine(t, 1, grow(func(core.Stats) core.Option { return core.WithWorkers(1, 3) }))
	})
	t.Run("queue", func(t *testing.T) {
		eachLine(t, 2, grow(func(now core.Stats) core.Option { return core.WithQueue(3 * now.Capacity) }))
	})
}

func TestExploreWaitingSubmittersWhenThePoolShutsDown(t *testing.T) {
	script := func(shutdown func(*scene)) func(*scene, func()) {
		return func(s *scene, finish func()) {
			submit := func() { s.executeWait(background, s.block, core.ErrShutdown) }
			s.given(func() { s.start(submit) })
			s.race(finish, submit, func() { shutdown(s) })
		}
	}
	t.Run("Shutdown", func(t *testing.T) { eachLine(t, 1, script(func(s *scene) { s.pool.Shutdown() })) })
	t.Run("ShutdownNow", func(t *testing.T) { eachLine(t, 1, script((*scene).shutdownNow)) })
}
