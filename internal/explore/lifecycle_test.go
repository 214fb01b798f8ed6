//go:build explore

package explore_test

import (
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
)

func TestExploreShutdownWhileAWorkerIsStarting(t *testing.T) {
	script := func(s *scene, shutdown func()) {
		s.race(func() { s.execute(nil, core.ErrShutdown); s.execute(nil, core.ErrShutdown) }, shutdown)
	}
	eachShutdown(t, 2, script, core.Single(), core.WithQueue(2))
}

func TestExploreSubmitLoopsAgainstShutdown(t *testing.T) {
	eachShutdown(t, 1, func(s *scene, shutdown func()) {
		s.warm()
		loop := func() {
			for i := 0; i < 2 && s.execute(nil, core.ErrShutdown).accepted; {
				i++
			}
		}
		s.race(loop, loop, shutdown)
	}, core.Single())
}

func TestExploreSubmitToAParkedWorkerAgainstShutdown(t *testing.T) {
	script := func(s *scene, shutdown func()) {
		s.warm()
		s.race(func() { s.execute(nil, core.ErrShutdown) }, shutdown)
	}
	t.Run("queue", func(t *testing.T) { eachShutdown(t, 2, script, core.Single()) })
	t.Run("hand-off", func(t *testing.T) { eachShutdown(t, 2, script, core.Single(), core.WithQueue(0)) })
}

func TestExploreBatchAgainstShutdown(t *testing.T) {
	eachShutdown(t, 2, func(s *scene, shutdown func()) {
		s.warm()
		s.race(func() { s.batch(3, nil, core.ErrShutdown) }, shutdown)
	}, core.Single())
}

func TestExploreShutdownAgainstExpiry(t *testing.T) {
	eachShutdown(t, 1, func(s *scene, shutdown func()) {
		s.given(func() { s.execute(nil) })
		explore.Sleep(keepAlive)
		s.race(func() { s.execute(nil, core.ErrShutdown) }, shutdown)
	}, core.WithWorkers(0, 1))
}

// The last worker may leave when the state has changed and the queue is empty, but still open.
func TestExploreLateOfferAsTheLastWorkerLeavesDuringShutdown(t *testing.T) {
	check(t, 2, func(s *scene) {
		s.fill(1)
		s.race(func() { s.execute(nil, core.ErrShutdown) }, func() { s.open(); s.pool.Shutdown() })
	}, core.WithWorkers(0, 1), core.WithKeepAlive(0))
}

func TestExploreShutdownsAgainstEachOtherTerminateOnce(t *testing.T) {
	var hooked int
	check(t, 2, func(s *scene) {
		hooked = 0
		s.given(func() { s.execute(func() { s.block(); s.pool.Shutdown() }); s.execute(nil); s.execute(nil) })
		s.race(s.open, func() {
			s.shutdownNow()
			s.close()
			explore.Require(hooked == 1, "Close returned after %d calls of the hook", hooked)
		})
		explore.Require(hooked == 1, "the hook ran %d times", hooked)
	}, core.Single(), core.WithQueue(2), core.WithTerminatedHook(func() { hooked++ }))
}

func TestExplorePause(t *testing.T) {
	t.Run("holds back a later task", func(t *testing.T) {
		eachQueue(t, 3, func(s *scene) {
			s.fill(1)
			s.race(s.open, func() { s.pool.Pause(); s.execute(nil) })
			explore.Require(len(s.started) == 1, "a task submitted after Pause started")
		}, core.Single())
	})
	resume := func(s *scene) {
		s.pool.Pause()
		submit := func() { s.executeWait(background, s.block) }
		s.race(func() { submit(); submit() }, s.pool.Resume)
	}
	t.Run("Resume against submissions", func(t *testing.T) { check(t, 2, resume, core.Fixed(2), core.WithQueue(1)) })
	t.Run("Resume against hand-off", func(t *testing.T) { check(t, 2, resume, core.Fixed(2), core.WithQueue(0)) })
	t.Run("and Resume against a taker", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.fill(3)
			s.race(s.open, func() { s.pool.Pause(); s.pool.Resume() })
		}, core.Single(), core.WithQueue(2))
	})
	eachShutdown(t, 2, func(s *scene, shutdown func()) {
		s.fill(1)
		s.race(s.open, func() { s.pool.Pause(); s.execute(nil); shutdown() })
	}, core.Single(), core.WithQueue(2))
}

func TestExploreAwaitIdleReturnsOnceEarlierTasksHaveEnded(t *testing.T) {
	awaitIdle := func(s *scene, earlier ...*task) {
		explore.Require(s.pool.AwaitIdle(background) == nil, "AwaitIdle failed")
		for _, t := range earlier {
			explore.Require(t.ends+t.discarded == 1 || s.pool.State() >= core.Stopping, "AwaitIdle returned before a task had ended")
		}
	}
	t.Run("two workers", func(t *testing.T) {
		eachQueue(t, 2, func(s *scene) {
			s.warm()
			s.race(func() { awaitIdle(s, s.execute(nil), s.execute(nil)) })
			explore.Require(s.actors == 0, "AwaitIdle missed the pool going idle")
		}, core.Fixed(2))
	})
	t.Run("a task that submits another", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.given(func() { s.execute(func() { s.block(); s.execute(nil) }) })
			s.race(s.open, func() { awaitIdle(s); explore.Require(len(s.started) == 2, "AwaitIdle returned early") })
			explore.Require(s.actors == 0, "AwaitIdle missed the pool going idle")
		}, core.Fixed(2))
	})
	t.Run("against ShutdownNow", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.race(func() { awaitIdle(s, s.execute(nil, core.ErrShutdown)) }, s.shutdownNow)
		}, core.Single(), core.WithQueue(2))
	})
}
