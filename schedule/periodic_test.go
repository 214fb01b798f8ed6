package schedule_test

import (
	"cmp"
	"context"
	"io"
	"math"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/schedule"
)

type repeater func(context.Context, *core.Pool, time.Duration, time.Duration, func(context.Context) error, ...schedule.Option) (*schedule.Handle[struct{}], error)

var repeaters = []repeater{schedule.FixedRate, schedule.FixedDelay}

func (r *rig) repeat(how repeater, first, period time.Duration, fn func(context.Context) error, opts ...schedule.Option) *schedule.Handle[struct{}] {
	r.Helper()
	h, err := how(r.Context(), r.pool, first, period, fn, opts...)
	expect.OK(r, err)
	return h
}

// lasting returns a task whose first runs take the given times, and whose later ones take none.
func (r *rig) lasting(times ...time.Duration) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := r.note(ctx)
		if len(times) > 0 {
			time.Sleep(times[0])
			times = times[1:]
		}
		return err
	}
}

func TestWhenPeriodicRunsStart(t *testing.T) {
	for name, c := range map[string]struct {
		how           repeater
		opts          []schedule.Option
		lasts, starts []time.Duration
	}{
		"fixed rate does not drift":                  {schedule.FixedRate, nil, []time.Duration{3 * s, 9 * s, 1}, []time.Duration{5 * s, 15 * s, 25 * s, 35 * s, 45 * s}},
		"a run may fill its period":                  {schedule.FixedRate, nil, []time.Duration{10 * s}, []time.Duration{5 * s, 15 * s, 25 * s, 35 * s, 45 * s}},
		"missed runs are skipped":                    {schedule.FixedRate, nil, []time.Duration{23 * s}, []time.Duration{5 * s, 35 * s, 45 * s}},
		"a run due as a long one ends is not missed": {schedule.FixedRate, nil, []time.Duration{20 * s}, []time.Duration{5 * s, 25 * s, 35 * s, 45 * s}},
		"missed runs are made up in turn":            {schedule.FixedRate, []schedule.Option{schedule.CatchUp()}, []time.Duration{23 * s, s}, []time.Duration{5 * s, 28 * s, 29 * s, 35 * s, 45 * s}},
		"fixed delay counts from the end":            {schedule.FixedDelay, nil, []time.Duration{3 * s, 12 * s}, []time.Duration{5 * s, 18 * s, 40 * s}},
	} {
		t.Run(name, func(t *testing.T) {
			onPool(t, func(r *rig) {
				r.repeat(c.how, 5*s, 10*s, r.lasting(c.lasts...), c.opts...)
				r.expectStartsBy(49*s, c.starts...)
			}, core.Fixed(4)) // so that only the schedule keeps runs apart
		})
	}
}

func TestFixedRateCountsFromTheFirstDueTimeEvenIfThatRunWasLate(t *testing.T) {
	onPool(t, func(r *rig) {
		r.occupy(27 * s)
		r.repeat(schedule.FixedRate, -time.Hour, 10*s, r.lasting())
		r.expectStartsBy(45*s, 27*s, 30*s, 40*s)
	})
}

func TestLargestPeriodDoesNotOverflow(t *testing.T) {
	for _, how := range repeaters {
		onPool(t, func(r *rig) {
			r.repeat(how, s, math.MaxInt64, r.lasting(s))
			r.expectStartsBy(1000*time.Hour, s)
		})
	}
}

func TestFailureIsReportedAndEndsTheTaskUnlessItShouldContinue(t *testing.T) {
	for want, fail := range map[error]func() error{
		io.EOF:           func() error { return io.EOF },
		context.Canceled: func() error { return context.Canceled }, // of something other than the task
		io.ErrShortWrite: func() error { panic(io.ErrShortWrite) },
		core.ErrGoexit:   func() error { runtime.Goexit(); return nil },
	} {
		for _, how := range repeaters {
			failing := func(r *rig) func(context.Context) error {
				return func(ctx context.Context) error { return cmp.Or(errorOf(r.note(ctx)), fail()) }
			}
			onPool(t, func(r *rig) {
				h := r.repeat(how, s, s, failing(r))
				r.expectStartsBy(3*s, s)
				expectSettled(r, h, want)
				expect.Equal(r, "reports", r.reports.Len(), 1)
				expect.Is(r, r.reports.All()[0], want)
			})
			onPool(t, func(r *rig) {
				r.repeat(how, s, s, failing(r), schedule.ContinueOnError())
				r.expectStartsBy(3*s, s, 2*s, 3*s)
				expect.Equal(r, "reports", r.reports.Len(), 3)
			})
		}
	}
}

func TestCancellingARunEndsItsContextAndTheTask(t *testing.T) {
	onPool(t, func(r *rig) {
		run := r.lasting(s)
		h := r.repeat(schedule.FixedRate, 0, s, func(ctx context.Context) error {
			<-ctx.Done()
			return cmp.Or(run(ctx), ctx.Err())
		}, schedule.ContinueOnError())
		time.Sleep(s)
		expect.True(r, h.Cancel(), "Cancel reports true")
		expectSettled(r, h, context.Canceled)
		expect.OK(r, h.Join(r.Context()))
		expect.Equal(r, "joined at", time.Since(r.born), 2*s)
		r.expectStartsBy(time.Minute, s)
		expect.List(r, "reports", r.reports.All())
	})
}

func TestPeriodicTaskEndsWithItsContext(t *testing.T) {
	onPool(t, func(r *rig) {
		ctx, cancel := context.WithTimeout(r.Context(), 25*s)
		defer cancel()
		h, err := schedule.FixedDelay(ctx, r.pool, 0, 10*s, r.lasting())
		expect.OK(r, err)
		r.expectStartsBy(time.Minute, 0, 10*s, 20*s)
		expectSettled(r, h, context.DeadlineExceeded)
	})
}

func TestShutdownLetsARunFinishAndStartsNoOther(t *testing.T) {
	onPool(t, func(r *rig) {
		h := r.repeat(schedule.FixedRate, 0, s, r.lasting(10*s), schedule.CatchUp())
		time.Sleep(5 * s)
		expect.OK(r, r.pool.Close())
		expect.Equal(r, "closed at", time.Since(r.born), 10*s)
		expectSettled(r, h, core.ErrShutdown)
		r.expectStartsBy(time.Minute, 0)
	})
}

func TestTaskThatIsAlwaysDueTakesTurnsWithWaitersOnAHandOffPool(t *testing.T) {
	onPool(t, func(r *rig) {
		ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
		defer cancel()
		_, err := schedule.FixedRate(ctx, r.pool, 0, time.Millisecond, func(context.Context) error { time.Sleep(time.Second); return nil }, schedule.CatchUp())
		expect.OK(r, err)
		synctest.Wait()
		for range 3 {
			expect.OK(r, r.pool.ExecuteWait(ctx, func() { r.starts.Add(time.Since(r.born)); time.Sleep(time.Second) }))
		}
		synctest.Wait()
		expect.List(r, "the waiters' starts", r.starts.All(), time.Second, 3*time.Second, 5*time.Second)
	}, core.WithQueue(0))
}
