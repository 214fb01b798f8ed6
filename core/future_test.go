package core_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestFuturesOfAnyTypeShareAPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, ctx := newPool(t), t.Context()
		number, text := submit(ctx, t, p, returning(7, nil)), submit(ctx, t, p, returning("partial", errBoom))
		for range 2 {
			n, err := number.Get(ctx)
			expect.OK(t, err)
			expect.Equal(t, "value", n, 7)
			s, err := text.Get(ctx)
			expect.Is(t, err, errBoom)
			expect.Equal(t, "value beside the error", s, "partial")
			expect.True(t, !number.Cancel() && isClosed(number.Done()), "a settled future stays as it is")
		}
	})
}

func TestCrashSettlesTheFutureAndReachesTheHandler(t *testing.T) {
	for _, crash := range crashes {
		synctest.Test(t, func(t *testing.T) {
			var panics expect.Log[*core.PanicError]
			p := newPool(t, core.WithPanicHandler(panics.Add))
			_, err := submit(t.Context(), t, p, func(context.Context) (int, error) { crash.do(); return 1, nil }).Get(t.Context())
			failure, _ := errors.AsType[*core.PanicError](err)
			expect.Is(t, err, crash.value)
			expect.List(t, "reported", panics.All(), failure)
			expect.Equal(t, "panicked", p.Stats().Panicked, 1)
		})
	}
}

func TestFutureSettlesOnceWhenCancelRacesWithItsTask(t *testing.T) {
	p, ctx := newPool(t), t.Context()
	for range 2000 {
		f := submit(ctx, t, p, returning(7, nil))
		var wins atomic.Int32
		cancel := func() {
			if f.Cancel() {
				wins.Add(1)
			}
		}
		together(cancel, cancel)
		value, err := f.Get(ctx)
		expect.True(t, wins.Load() == 0 && value == 7 && err == nil || wins.Load() == 1 && value == 0 && errors.Is(err, context.Canceled),
			"%d winning cancels agree with %d, %v", wins.Load(), value, err)
	}
}

func TestTasksContextEnds(t *testing.T) {
	type levers struct {
		pool      *core.Pool
		future    *core.Future[int]
		submitter func()
	}
	for _, watch := range []func(context.Context){
		func(ctx context.Context) { <-ctx.Done() },
		func(ctx context.Context) {
			for ctx.Err() == nil {
				time.Sleep(time.Second)
			}
		},
		func(ctx context.Context) {
			child, cancel := context.WithCancel(ctx)
			defer cancel()
			<-child.Done()
		},
	} {
		inBubbles(t, map[string]func(levers){
			"with the submitter's": func(l levers) { l.submitter() },
			"with Cancel":          func(l levers) { l.future.Cancel() },
			"with ShutdownNow":     func(l levers) { l.pool.ShutdownNow() },
		}, func(t *testing.T, pull func(levers)) {
			p, ended := newPool(t), make(pending, 1)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			f := submit(ctx, t, p, func(ctx context.Context) (int, error) { watch(ctx); ended <- ctx.Err(); return 0, nil })
			synctest.Wait()
			p.Shutdown()
			ended.expectBlocked(t)
			pull(levers{p, f, cancel})
			time.Sleep(time.Second)
			ended.expectResult(t, context.Canceled)
		})
	}
}

func TestTasksContextCarriesTheSubmittersValuesAndDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type key struct{}
		deadline := time.Now().Add(time.Second)
		ctx, cancel := context.WithDeadline(context.WithValue(t.Context(), key{}, "value"), deadline)
		defer cancel()
		seen := make(chan string, 1)
		submit(ctx, t, newPool(t), func(ctx context.Context) (int, error) {
			d, _ := ctx.Deadline()
			<-ctx.Done()
			seen <- fmt.Sprint(ctx.Value(key{}), " ", d.Equal(deadline), " ", ctx.Err())
			return 0, nil
		})
		expect.Equal(t, "seen", <-seen, "value true context deadline exceeded")
	})
}

func TestTaskCancelledInTheQueueNeverRuns(t *testing.T) {
	inBubbles(t, map[string]func(f *core.Future[int], submitter func()){
		"by Cancel":                  func(f *core.Future[int], _ func()) { f.Cancel() },
		"noticed at Get":             func(f *core.Future[int], cancel func()) { cancel(); _, _ = f.Get(context.Background()) },
		"noticed at Done":            func(f *core.Future[int], cancel func()) { cancel(); <-f.Done() },
		"noticed by an earlier Done": func(f *core.Future[int], cancel func()) { done := f.Done(); cancel(); <-done },
		"noticed at dequeue":         func(_ *core.Future[int], cancel func()) { cancel() },
	}, func(t *testing.T, stop func(*core.Future[int], func())) {
		p := newPool(t, core.Single(), core.WithQueue(1))
		c := occupy(t, p, 1)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f := submit(ctx, t, p, func(context.Context) (int, error) { t.Error("it ran"); return 0, nil })
		stop(f, cancel)
		expect.Is(t, p.Execute(nothing), core.ErrSaturated)
		c.releaseAll()
		expect.Equal(t, "discarded", p.Stats().Discarded, 1)
		expect.Is(t, errorOf(f.Get(t.Context())), context.Canceled)
		occupy(t, p, 2)
	})
}

func TestCancellingARunningTaskReleasesWaitersAndJoinWaitsForItsBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, c := t.Context(), newCrowd(t)
		body := c.task()
		f := submit(ctx, t, newPool(t), func(context.Context) (int, error) { body(); return 7, nil })
		getter, joiner := inBackground(func() error { return errorOf(f.Get(ctx)) }), inBackground(func() error { return f.Join(ctx) })
		expect.True(t, f.Cancel() && !f.Cancel(), "only the first Cancel reports true")
		getter.expectResult(t, context.Canceled)
		joiner.expectBlocked(t)
		expect.Is(t, f.Join(endedContext()), context.Canceled)
		c.releaseAll()
		joiner.expectResult(t, nil)
		value, err := f.Get(ctx)
		expect.Is(t, err, context.Canceled)
		expect.Equal(t, "value", value, 0)
	})
}

func TestGetWhoseContextEndsAffectsOnlyThatCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := submit(t.Context(), t, newPool(t), func(ctx context.Context) (int, error) { time.Sleep(time.Minute); return 7, ctx.Err() })
		patient := inBackground(func() error { return errorOf(f.Get(t.Context())) })
		hasty, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expect.Is(t, errorOf(f.Get(hasty)), context.DeadlineExceeded)
		expect.OK(t, <-patient)
		for range 100 {
			expect.OK(t, errorOf(f.Get(hasty)))
		}
	})
}

func TestSubmitGetSubmitIsNeverRejected(t *testing.T) {
	for name, opts := range map[string][]core.Option{
		"hand-off":     {core.Single(), core.WithQueue(0)},
		"queue of one": {core.Single(), core.WithQueue(1)},
		"expiring":     {core.Cached(1), core.WithKeepAlive(0)},
		"polling":      {core.Cached(1), core.WithPolling(time.Microsecond)},
		"hooked":       {core.Cached(1), core.WithAfterHook(func(func(), error) { runtime.Gosched() })},
	} {
		t.Run(name, func(t *testing.T) {
			p, ctx := newPool(t, append(opts, quietly)...), t.Context()
			for i := range 3000 {
				f := submit(ctx, t, p, func(context.Context) (int, error) {
					switch i % 100 {
					case 1:
						panic(errBoom)
					case 2:
						runtime.Goexit()
					}
					return i, nil
				})
				if value, err := f.Get(ctx); err == nil {
					expect.Equal(t, "value", value, i)
				}
			}
		})
	}
}
