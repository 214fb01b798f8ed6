package schedule_test

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"go.uber.org/goleak"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/schedule"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a pool, and a record of when tasks started on it and what it reported.
type rig struct {
	*testing.T
	pool    *core.Pool
	born    time.Time
	starts  expect.Log[time.Duration]
	reports expect.Log[error]
}

// onPool runs a test in a bubble, on a pool that has one worker unless opts say otherwise.
func onPool(t *testing.T, test func(*rig), opts ...core.Option) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, born: time.Now()}
		var err error
		r.pool, err = core.New(append([]core.Option{core.Single(), core.WithErrorHandler(r.reports.Add),
			core.WithPanicHandler(func(e *core.PanicError) { r.reports.Add(e) })}, opts...)...)
		expect.OK(t, err)
		t.Cleanup(func() {
			expect.OK(t, r.pool.Close())
			s := r.pool.Stats()
			expect.True(t, s.Accepted == s.Completed+s.Discarded+s.Removed, "the counts add up in %v", s)
		})
		test(r)
	})
}

func (r *rig) note(context.Context) (int, error) {
	r.starts.Add(time.Since(r.born))
	return 7, nil
}

func (r *rig) after(delay time.Duration) *schedule.Handle[int] {
	r.Helper()
	h, err := schedule.After(r.Context(), r.pool, delay, r.note)
	expect.OK(r, err)
	return h
}

func (r *rig) occupy(d time.Duration) {
	expect.OK(r, r.pool.Execute(func() { time.Sleep(d) }))
	synctest.Wait()
}

func (r *rig) expectStartsBy(d time.Duration, want ...time.Duration) {
	r.Helper()
	time.Sleep(d - time.Since(r.born))
	synctest.Wait()
	expect.List(r, "starts", r.starts.All(), want...)
}

func errorOf[T any](_ T, err error) error { return err }

// expectSettled checks a handle's outcome without letting time pass.
func expectSettled[T any](r *rig, h *schedule.Handle[T], want error) {
	r.Helper()
	synctest.Wait()
	select {
	case <-h.Done():
		expect.Is(r, errorOf(h.Get(r.Context())), want)
	default:
		r.Fatal("the handle has not settled")
	}
}

const s = time.Second

func TestTaskStartsExactlyWhenItIsDue(t *testing.T) {
	onPool(t, func(r *rig) {
		never, h := r.after(math.MaxInt64), r.after(3*s)
		r.after(1)
		r.after(-s)
		r.after(math.MinInt64)
		expect.OK(r, errorOf(schedule.At(r.Context(), r.pool, r.born.Add(2*s), r.note)))
		value, err := h.Get(r.Context())
		expect.OK(r, err)
		expect.Equal(r, "value", value, 7)
		r.after(math.MaxInt64) // on a clock that has moved
		r.expectStartsBy(100*365*24*time.Hour, 0, 0, 1, 2*s, 3*s)
		expect.True(r, never.Cancel() && !h.Cancel(), "only the pending task can be cancelled")
	})
}

func TestTasksStartInDueOrderAndCancellingOneDisturbsNoOther(t *testing.T) {
	onPool(t, func(r *rig) {
		r.occupy(time.Minute) // so that they all wait, and the order is not merely the clock's
		var order expect.Log[int]
		handles := map[int]*schedule.Handle[int]{}
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(900) {
			var err error
			handles[i], err = schedule.After(r.Context(), r.pool, time.Duration(i+1), func(context.Context) (int, error) { order.Add(i); return i, nil })
			expect.OK(r, err)
		}
		var want []int
		for i := range 900 {
			if i%3 == 0 {
				handles[i].Cancel()
			} else {
				want = append(want, i)
			}
		}
		time.Sleep(time.Hour)
		expect.List(r, "order", order.All(), want...)
	})
}

func TestTaskIsNeverEarlyOnTheRealClock(t *testing.T) {
	pool, err := core.New()
	expect.OK(t, err)
	for delay := time.Duration(0); delay < 10*time.Microsecond; delay += time.Microsecond {
		start := time.Now()
		h, err := schedule.After(t.Context(), pool, delay, func(context.Context) (time.Duration, error) { return time.Since(start), nil })
		expect.OK(t, err)
		waited, err := h.Get(t.Context())
		expect.True(t, err == nil && waited >= delay, "a delay of %v was kept: %v, %v", delay, waited, err)
	}
	expect.OK(t, pool.Close())
}

func TestBadRequestsAreRefused(t *testing.T) {
	onPool(t, func(r *rig) {
		ctx := r.Context()
		expect.Is(r, errorOf(schedule.After[int](ctx, r.pool, s, nil)), core.ErrNilTask)
		expect.Is(r, errorOf(schedule.At[int](ctx, r.pool, r.born, nil)), core.ErrNilTask)
		expect.Mentions(r, errorOf(schedule.After(ctx, nil, s, r.note)), "pool", "nil")
		for _, repeat := range repeaters {
			expect.Is(r, errorOf(repeat(ctx, r.pool, s, s, nil)), core.ErrNilTask)
			expect.Mentions(r, errorOf(repeat(ctx, r.pool, s, 0, r.lasting())), "period", "0s")
			expect.Mentions(r, errorOf(repeat(ctx, r.pool, s, -s, r.lasting())), "period", "-1s")
			expect.Mentions(r, errorOf(repeat(ctx, r.pool, s, s, r.lasting(), nil)), "option", "nil")
		}
		ended, cancel := context.WithCancel(ctx)
		cancel()
		expect.Is(r, errorOf(schedule.After(ended, r.pool, 0, r.note)), context.Canceled)
		r.pool.Shutdown()
		expect.Is(r, errorOf(schedule.After(ctx, r.pool, 0, r.note)), core.ErrShutdown)
		r.expectStartsBy(time.Hour)
	})
}

// goroutines stops the world to count, as runtime.NumGoroutine is inexact just after many have ended.
func goroutines() int {
	buf := make([]byte, 1<<20)
	return bytes.Count(buf[:runtime.Stack(buf, true)], []byte("\n\ngoroutine ")) + 1
}

func TestBurstOfDueTasksWaitsForRoomWithoutGoroutines(t *testing.T) {
	for _, opts := range [][]core.Option{
		{core.WithQueue(0)},
		{core.WithQueue(0), core.WithPolicy(core.CallerRuns)},
		{core.WithQueue(1), core.WithPolicy(core.Discard)},
		{core.WithQueue(1), core.WithPolicy(core.DiscardOldest)},
		{core.WithQueue(1), core.WithPolicy(core.Block)},
	} {
		onPool(t, func(r *rig) {
			r.occupy(time.Minute)
			before := goroutines()
			for range 1000 {
				r.after(s)
			}
			r.expectStartsBy(2 * s)
			grown := goroutines() - before
			expect.True(r, grown < 5, "no goroutine waits for each task, yet there are %d more", grown)
			r.expectStartsBy(time.Minute, slices.Repeat([]time.Duration{time.Minute}, 1000)...)
		}, opts...)
	}
}

func TestDueTaskTakesItsTurnInTheQueue(t *testing.T) {
	onPool(t, func(r *rig) {
		r.occupy(10 * s)
		r.occupy(10 * s)
		r.after(s)
		time.Sleep(2 * s)
		r.occupy(10 * s)
		r.expectStartsBy(time.Minute, 20*s)
	})
}

func TestDueTasksStartWorkersAndRespectAPause(t *testing.T) {
	onPool(t, func(r *rig) {
		r.after(s)
		r.after(time.Hour)
		r.expectStartsBy(time.Minute*2, s)
		expect.OK(r, r.pool.AwaitIdle(r.Context()))
		r.pool.Pause()
		r.expectStartsBy(2*time.Hour, s)
		r.pool.Resume()
		r.expectStartsBy(2*time.Hour, s, 2*time.Hour)
	}, core.Cached(2))
}

func TestCancellingFreesTheTimerAndTheTaskAtOnce(t *testing.T) {
	for _, byContext := range []bool{false, true} {
		onPool(t, func(r *rig) {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			use, payload := expect.Tracked()
			h, err := schedule.After(ctx, r.pool, time.Hour, func(ctx context.Context) (int, error) { use(); return r.note(ctx) })
			expect.OK(r, err)
			if byContext {
				cancel()
			} else {
				h.Cancel()
			}
			synctest.Wait()
			expect.Collected(r, "the task", payload)
			expectSettled(r, h, context.Canceled)
			handle := weak.Make(h)
			time.Sleep(time.Nanosecond) // the runtime sweeps stopped timers out as it goes
			expect.Collected(r, "the handle", handle)
			r.expectStartsBy(2 * time.Hour)
		})
	}
}

func TestTaskCancelledWhileItWaitsForAWorkerNeverRuns(t *testing.T) {
	onPool(t, func(r *rig) {
		r.occupy(time.Minute)
		h := r.after(0)
		expect.True(r, h.Cancel(), "Cancel reports true")
		r.expectStartsBy(time.Hour)
		expect.Equal(r, "discarded", r.pool.Stats().Discarded, 1)
	})
}

func TestShutdownSettlesWhatIsNotDueAndRunsWhatIs(t *testing.T) {
	onPool(t, func(r *rig) {
		r.occupy(time.Minute)
		due, notDue, periodic := r.after(s), r.after(3*s), r.repeat(schedule.FixedRate, 3*s, s, r.lasting())
		time.Sleep(2 * s)
		r.pool.Shutdown()
		expectSettled(r, notDue, core.ErrShutdown)
		expectSettled(r, periodic, core.ErrShutdown)
		expect.OK(r, r.pool.Close())
		expect.Equal(r, "closed at", time.Since(r.born), time.Minute)
		expectSettled(r, due, nil)
	})
}

func TestShutdownNowSettlesEverythingThatHasNotStarted(t *testing.T) {
	onPool(t, func(r *rig) {
		running := r.repeat(schedule.FixedDelay, 0, s, func(ctx context.Context) error { <-ctx.Done(); return nil })
		synctest.Wait()
		due, notDue := r.after(0), r.after(s)
		expect.Equal(r, "plain tasks returned", len(r.pool.ShutdownNow()), 0)
		expectSettled(r, due, core.ErrShutdown)
		expectSettled(r, notDue, core.ErrShutdown)
		expectSettled(r, running, core.ErrShutdown)
		r.expectStartsBy(time.Hour)
	})
}

func TestTaskCanWaitForOneThatItScheduledOnASingleWorker(t *testing.T) {
	onPool(t, func(r *rig) {
		outer, err := schedule.After(r.Context(), r.pool, s, func(ctx context.Context) (int, error) {
			inner, err := schedule.After(ctx, r.pool, s, r.note)
			if err != nil {
				return 0, err
			}
			return inner.Get(ctx)
		})
		expect.OK(r, err)
		r.expectStartsBy(time.Minute, 2*s)
		expectSettled(r, outer, nil)
	})
}

func TestEveryHandleSettlesWhenDueTimeCancelAndShutdownCoincide(t *testing.T) {
	for round := range 300 {
		onPool(t, func(r *rig) {
			handles := []*schedule.Handle[int]{r.after(s), r.after(s), r.after(s)}
			periodic := r.repeat(schedule.FixedRate, 0, s, func(context.Context) error { return nil })
			time.AfterFunc(s, []func(){r.pool.Shutdown, func() { r.pool.ShutdownNow() }}[round%2])
			time.AfterFunc(s, func() { handles[0].Cancel() })
			expect.OK(r, r.pool.AwaitTermination(r.Context()))
			expectSettled(r, periodic, core.ErrShutdown)
			succeeded := 0
			for _, h := range handles[1:] {
				if errorOf(h.Get(r.Context())) == nil {
					succeeded++
				}
			}
			<-handles[0].Done()
			expect.True(r, succeeded <= r.starts.Len() && r.starts.Len() <= succeeded+1, "%d succeeded of %d that ran", succeeded, r.starts.Len())
			expect.True(r, succeeded == 2 || round%2 == 1, "Shutdown ran what was due")
		}, core.Fixed(2))
	}
}
