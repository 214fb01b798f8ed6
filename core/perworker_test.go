package core_test

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/internal/osthread"
)

func TestEachWorkerSetsUpUsesAndTearsDownItsOwnState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ids, tornDown expect.Log[int]
		p, err := core.NewPerWorker(func(id int) (func(func()), func(), error) {
			home := osthread.Goroutine()
			atHome := func() {
				if osthread.Goroutine() != home {
					t.Error("a worker's state was used on another goroutine")
				}
			}
			ids.Add(id)
			return func(task func()) { atHome(); task() }, func() { atHome(); tornDown.Add(id) }, nil
		}, core.WithWorkers(1, 3), core.WithQueue(0), quietly)
		occupy(t, closedAtEnd(t, p, err), 3).releaseAll()
		expect.OK(t, p.Execute(crashes["panic"].do))
		time.Sleep(time.Minute)
		synctest.Wait()
		expect.Equal(t, "torn down by expiry", tornDown.Len(), 2)
		expect.OK(t, p.Close())
		expect.List(t, "set up", ids.All(), 0, 1, 2)
		expect.List(t, "torn down", slices.Sorted(slices.Values(tornDown.All())), 0, 1, 2)
	})
}

// A flakySetup fails while it is broken.
type flakySetup struct {
	broken  atomic.Bool
	tries   expect.Log[time.Time]
	ran     expect.Log[int]
	dropped expect.Log[int]
	reports expect.Log[error]
}

func newFlakyPool(t *testing.T, fail func() error, opts ...core.Option) (*core.PoolOf[int], *flakySetup) {
	s := new(flakySetup)
	s.broken.Store(true)
	p, err := core.NewPerWorker(func(int) (func(int), func(), error) {
		if s.tries.Add(time.Now()); s.broken.Load() {
			return nil, nil, fail()
		}
		return s.ran.Add, nil, nil
	}, append(opts, core.WithErrorHandler(s.reports.Add),
		core.WithPanicHandler(func(e *core.PanicError) { s.reports.Add(e) }),
		core.WithDiscardHook(func(i int, _ error) { s.dropped.Add(i) }))...)
	return closedAtEnd(t, p, err), s
}

var setupFailures = map[string]func() error{
	"error":      func() error { return errBoom },
	"panic":      func() error { panic(errBoom) },
	"Goexit":     func() error { runtime.Goexit(); return nil },
	"no handler": func() error { return nil },
}

func TestFailedSetupIsReportedAndRetriedWithBackOff(t *testing.T) {
	inBubbles(t, setupFailures, func(t *testing.T, fail func() error) {
		p, s := newFlakyPool(t, fail, core.Single())
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), upTo(5))))
		time.Sleep(10 * time.Second)
		stats, tries := atRest(p), s.tries.All()
		expect.Equal(t, "workers and queued", [2]int{stats.Workers, stats.Queued}, [2]int{0, 5})
		expect.Equal(t, "reports and failures", [2]int{s.reports.Len(), int(stats.SetupFailures)}, [2]int{len(tries), len(tries)})
		expect.True(t, len(tries) > 10, "it kept trying, not only %d times", len(tries))
		for i := range tries[1:] {
			expect.Equal(t, "back-off", tries[i+1].Sub(tries[i]), min(time.Millisecond<<i, time.Second))
		}
		s.broken.Store(false)
		time.Sleep(time.Second)
		synctest.Wait()
		expect.List(t, "ran", s.ran.All(), upTo(5)...)
		expect.OK(t, p.Close())
	})
}

func TestFailedSetupIsNotRetriedWithoutWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, s := newFlakyPool(t, setupFailures["error"], core.Single())
		p.Prestart()
		time.Sleep(time.Hour)
		expect.Equal(t, "tries", s.tries.Len(), 1)
		expect.Is(t, s.reports.All()[0], errBoom)
		expect.OK(t, p.Close())
	})
}

func TestFailedSetupLosesNoTaskOnAnyShape(t *testing.T) {
	inBubbles(t, shapes, func(t *testing.T, opts []core.Option) {
		p, s := newFlakyPool(t, setupFailures["error"], opts...)
		time.AfterFunc(time.Minute, func() { s.broken.Store(false) })
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), upTo(400))))
		expect.OK(t, p.AwaitIdle(t.Context()))
		expect.List(t, "ran", slices.Sorted(slices.Values(s.ran.All())), upTo(400)...)
	})
}

func TestCloseDiscardsTheBacklogWhenTheLastSetupFails(t *testing.T) {
	inBubbles(t, setupFailures, func(t *testing.T, fail func() error) {
		p, s := newFlakyPool(t, fail, core.Fixed(2))
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), upTo(5))))
		time.Sleep(time.Minute + time.Microsecond)
		tries := s.tries.Len()
		err := p.Close()
		expect.Mentions(t, err, "setting up")
		expect.Is(t, p.Close(), err)
		expect.True(t, s.tries.Len() > tries, "there was one more try")
		expect.List(t, "dropped", slices.Sorted(slices.Values(s.dropped.All())), upTo(5)...)
		expect.Equal(t, "discarded", p.Stats().Discarded, 5)
	})
}

func TestCloseRunsTheBacklogWhenTheLastSetupWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, s := newFlakyPool(t, setupFailures["error"], core.Single())
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), upTo(5))))
		synctest.Wait()
		s.broken.Store(false)
		expect.OK(t, p.Close())
		expect.List(t, "ran", s.ran.All(), upTo(5)...)
	})
}

func TestShutdownNowReturnsTasksThatHadNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newFlakyPool(t, setupFailures["error"], core.Single())
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), upTo(5))))
		synctest.Wait()
		expect.List(t, "returned", p.ShutdownNow(), upTo(5)...)
	})
}

func TestFutureSettlesWhenNoWorkerCanBeSetUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lines := captureLog(t)
		p, err := core.NewPerWorker(func(int) (func(func()), func(), error) { return nil, nil, errBoom })
		f := submit(t.Context(), t, closedAtEnd(t, p, err), returning(1, nil))
		expect.Is(t, p.Close(), errBoom)
		expect.Is(t, errorOf(f.Get(t.Context())), core.ErrDiscarded)
		expect.Contains(t, lines.All()[0], "boom")
	})
}

func TestTerminationWaitsForTearDownEvenIfItCrashes(t *testing.T) {
	for name, crash := range crashes {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var panics expect.Log[*core.PanicError]
				p, err := core.NewPerWorker(func(int) (func(int), func(), error) {
					return func(int) {}, func() { time.Sleep(time.Second); crash.do() }, nil
				}, core.Fixed(2), core.WithPanicHandler(panics.Add))
				closedAtEnd(t, p, err).Prestart()
				expect.OK(t, p.Close())
				expect.Equal(t, "reports", panics.Len(), 2)
			})
		})
	}
}

func TestOneTaskStartsOneSetupAtATime(t *testing.T) {
	inBubbles(t, map[string][]core.Option{
		"hand-off":   {core.Cached(50)},
		"grow-first": {core.WithWorkers(0, 50), core.WithGrowFirst(true)},
		"fixed":      {core.Fixed(50)},
	}, func(t *testing.T, opts []core.Option) {
		var setups, ran atomic.Int32
		p, err := core.NewPerWorker(func(int) (func(int), func(), error) {
			first := setups.Add(1) == 1
			if time.Sleep(time.Second); first {
				return nil, nil, errBoom // which leaves the task waiting, with no worker of its own
			}
			return func(int) { ran.Add(1) }, nil, nil
		}, append(opts, core.WithErrorHandler(func(error) {}))...)
		expect.OK(t, closedAtEnd(t, p, err).Execute(0))
		expect.OK(t, p.AwaitIdle(t.Context()))
		expect.Equal(t, "set-ups and runs", [2]int32{setups.Load(), ran.Load()}, [2]int32{2, 1})
	})
}

func TestWaitingTasksStartAsManySetupsTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := core.NewPerWorker(func(int) (func(time.Duration), func(), error) {
			time.Sleep(time.Second)
			return time.Sleep, nil, nil
		}, core.Fixed(50))
		closedAtEnd(t, p, err).Pause()
		start := time.Now()
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), slices.Repeat([]time.Duration{time.Minute}, 5))))
		p.Resume()
		expect.OK(t, p.AwaitIdle(t.Context()))
		expect.Equal(t, "time", time.Since(start), time.Second+time.Minute)
		// Tasks and set-ups are not counted at one instant, so there may be a few more.
		expect.True(t, p.Stats().LargestWorkers <= 2*5, "about a worker for each task in %v", p.Stats())
	})
}
