package core_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

// These tests are of a task that stops waiting while the work that it is helping goes on.

// getForASecond waits for f as the task that was given ctx, but not for long.
func getForASecond(ctx context.Context, f *core.Future[int]) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return errorOf(f.Get(ctx))
}

func TestNestedWaitEndsEarlyWhileTheHelpedTaskRunsOn(t *testing.T) {
	type ending struct {
		wait func(context.Context, *core.Future[int]) error
		want error
	}
	inBubbles(t, map[string]ending{
		"deadline": {getForASecond, context.DeadlineExceeded},
		"Cancel": {func(ctx context.Context, f *core.Future[int]) error {
			time.AfterFunc(time.Second, func() { f.Cancel() })
			return errorOf(f.Get(ctx))
		}, context.Canceled},
	}, func(t *testing.T, c ending) {
		p, start := newPool(t, core.Single()), time.Now()
		var child *core.Future[int]
		var inner error
		inTask(t, p, func(ctx context.Context) (err error) {
			if child, err = core.Submit(ctx, p, slowly(time.Hour, 0, nil)); err == nil {
				inner = c.wait(ctx, child)
			}
			return err
		})
		expect.Is(t, inner, c.want)
		expect.Equal(t, "time until the waiter returned", time.Since(start), time.Second)
		expect.OK(t, child.Join(t.Context()))
		expect.Equal(t, "time until the helped task returned", time.Since(start), time.Hour)
	})
}

func TestNestedInvokeAnyDoesNotWaitForTheLoserThatItIsHelping(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := newPool(t, core.Fixed(2)), time.Now()
		// The other worker is busy at first, so the caller takes the first function.
		expect.OK(t, p.Execute(func() { time.Sleep(time.Second) }))
		var value int
		inTask(t, p, func(ctx context.Context) (err error) {
			value, err = core.InvokeAny(ctx, p, slowly(time.Hour, 1, nil), slowly(time.Second, 2, nil))
			return err
		})
		expect.Equal(t, "value", value, 2)
		expect.Equal(t, "time", time.Since(start), 2*time.Second)
	})
}

func TestWorkerIsNotFreeUntilAHelperThatOutlivesItsTaskHasFinished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := newPool(t, core.Single()), time.Now()
		inTask(t, p, func(ctx context.Context) error {
			child, err := core.Submit(ctx, p, slowly(time.Hour, 0, nil))
			if err == nil {
				go func() { assertOK(t, errorOf(child.Get(context.WithoutCancel(ctx)))) }()
				time.Sleep(time.Second)
			}
			return err
		})
		expect.Equal(t, "time until the task settled", time.Since(start), time.Second)
		inTask(t, p, succeed)
		expect.Equal(t, "time until the next ran", time.Since(start), time.Hour)
	})
}

func TestTaskThatGivesUpWaitingReleasesTheTaskThatIsHelpingIt(t *testing.T) {
	inBubbles(t, forks, func(t *testing.T, fork func(context.Context, *core.Pool, half) error) {
		p, start := newPool(t, core.Single()), time.Now()
		var halves atomic.Int32
		inTask(t, p, func(ctx context.Context) error {
			return fork(ctx, p, func(ctx context.Context) (int, error) {
				if halves.Add(1) == 1 {
					return 0, nil
				}
				child, err := core.Submit(ctx, p, slowly(time.Hour, 0, nil))
				if err == nil && !errors.Is(getForASecond(ctx, child), context.DeadlineExceeded) {
					t.Error("the wait did not time out")
				}
				return 0, err
			})
		})
		expect.Equal(t, "time", time.Since(start), time.Second)
	})
}
