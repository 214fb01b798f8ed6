package lane_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
)

type function = func(context.Context) (int, error)

func one(context.Context) (int, error) { return 1, nil }

func call(ctx context.Context, ex core.Executor, fn function) (int, error) {
	future, err := core.Submit(ctx, ex, fn)
	if err != nil {
		return 0, err
	}
	return future.Get(ctx)
}

func calling(ex core.Executor, fn function) function {
	return func(ctx context.Context) (int, error) { return call(ctx, ex, fn) }
}

// summing adds up n calls of one, in a group that is larger than the tests' backlogs.
func summing(ex core.Executor, n int) function {
	return func(ctx context.Context) (sum int, err error) {
		group, results := core.NewGroup(ctx, ex), make([]int, n)
		for i := range results {
			group.Go(ctx, func(ctx context.Context) (err error) { results[i], err = one(ctx); return err })
		}
		err = group.Wait()
		for _, result := range results {
			sum += result
		}
		return sum, err
	}
}

func TestFuturesAndGroupsProgressOnOneWorker(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		s := open(pool, 2)
		// The waiter is outside the pool, a plain task, one of the same queue, and one of another.
		want(t, "sum", must(summing(s.at(0), 20)(background)), 20)
		for _, from := range []core.Executor{pool, s.at(0), s.at(1), open(pool, 2).at(0)} {
			synctest.Wait()
			want(t, "value", must(call(background, from, calling(s.at(0), calling(s.at(0), one)))), 1)
			synctest.Wait()
			want(t, "sum", must(call(background, from, summing(s.at(0), 20))), 20)
		}
	})
}

func TestExecuteWaitFromATaskProgressesOnOneWorker(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		for _, own := range []bool{false, true} {
			ex, from := open(pool, 2).at(0), core.Executor(pool)
			order := []int{0, 1, 2, 3}
			if own {
				from = ex
			}
			if own || !keyed(t) {
				order = []int{2, 3, 0, 1} // those that found no room ran in its place
			}
			var j journal
			must(call(background, from, func(ctx context.Context) (_ int, err error) {
				for i := 0; i < 4 && err == nil; i++ {
					err = ex.ExecuteWait(ctx, j.task(i))
				}
				return 0, err
			}))
			j.want(t, order...)
		}
	})
}

func TestWhatATaskSubmittedComesBackFromShutdownNow(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		ex := open(pool, 1).at(0)
		var j journal
		want(t, "tasks returned", must(call(background, pool, func(ctx context.Context) (int, error) {
			err := errors.Join(ex.ExecuteWait(ctx, j.task(0)), ex.ExecuteWait(ctx, j.task(1)))
			return len(pool.ShutdownNow()), err
		})), 1)
		if keyed(t) {
			j.want(t, 0)
		} else {
			j.want(t, 1)
		}
	})
}

// keyed reports whether eachForm has given t the form whose order a waiting task must keep.
func keyed(t *testing.T) bool { return strings.HasSuffix(t.Name(), "/keyed") }

func TestATaskThatWaitsOnItsOwnLimitOfOneProgresses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := must(lane.NewLimit(newPool(t, core.Fixed(4)), 1, lane.WithBacklog(1)))
		want(t, "sum", must(call(background, l, calling(l, summing(l, 9)))), 9)
	})
}

// eachOneAtATime is eachForm for the lanes that run one task at a time.
func eachOneAtATime(t *testing.T, test func(t *testing.T, open func(*core.Pool) core.Executor)) {
	for name, open := range map[string]func(*core.Pool) core.Executor{
		"limit": func(pool *core.Pool) core.Executor { return must(lane.NewLimit(pool, 1)) },
		"keyed": func(pool *core.Pool) core.Executor { return must(lane.NewKeyed[int](pool)).Key(0) },
	} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, open) }) })
	}
}

func TestAWaitingPoolTaskKeepsTheLanesRule(t *testing.T) {
	eachOneAtATime(t, func(t *testing.T, open func(*core.Pool) core.Executor) {
		pool := newPool(t, core.Fixed(2))
		ex := open(pool)
		release := block(t, ex)
		var j journal
		wantErr(t, ex.Execute(j.task(0)), nil)
		outer := must(core.Submit(background, pool, calling(ex, func(ctx context.Context) (int, error) { j.task(1)(); return one(ctx) })))
		j.want(t)
		pool.Pause() // which sends the runner away, and leaves both tasks to the waiter
		release()
		want(t, "value", must(outer.Get(background)), 1)
		if keyed(t) {
			j.want(t, 0, 1)
		} else {
			j.want(t, 1) // a limit has no order that the waiter must keep
		}
	})
}

func TestAWaitingPoolTaskRunsItsOwnKeyAndNotASlowOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, core.Single())
		k := must(lane.NewKeyed[string](pool))
		start := make(chan struct{})
		outer := must(core.Submit(background, pool, func(ctx context.Context) (int, error) {
			<-start
			return call(ctx, k.Key("mine"), one)
		}))
		block(t, k.Key("slow"))
		close(start)
		want(t, "value", must(outer.Get(background)), 1)
	})
}

func TestAGoexitInAnAssistedTaskFreesItsSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, core.Single(), core.WithPanicHandler(func(*core.PanicError) {}))
		l := must(lane.NewLimit(pool, 1))
		exits := func(context.Context) (int, error) { runtime.Goexit(); return 0, nil }
		wantErr(t, errorOf(call(background, pool, calling(l, exits))), core.ErrGoexit)
		want(t, "value", must(call(background, l, one)), 1)
	})
}

func TestACancelledFutureNeverRunsAndHoldsUpNothing(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		ex, release := open(pool, 2).at(0), block(t, pool)
		var j journal
		future := must(core.Submit(background, ex, func(ctx context.Context) (int, error) { j.task(0)(); return one(ctx) }))
		wantErr(t, ex.Execute(j.task(1)), nil)
		want(t, "cancelled", future.Cancel(), true)
		release()
		j.want(t, 1)
		want(t, "discarded", pool.Stats().Discarded, 1)
	})
}

func TestAwaitIdleWaitsForATaskThatHelpedItself(t *testing.T) {
	for children := range 4 {
		synctest.Test(t, func(t *testing.T) {
			pool := newPool(t, core.Single())
			l := must(lane.NewLimit(pool, 1))
			must(core.Submit(background, l, func(ctx context.Context) (int, error) {
				defer time.Sleep(time.Hour)
				return summing(l, children)(ctx)
			}))
			synctest.Wait()
			ctx, cancel := context.WithTimeout(background, time.Minute)
			defer cancel()
			wantErr(t, pool.AwaitIdle(ctx), context.DeadlineExceeded)
		})
	}
}

func TestAHelperThatOutlivesItsTaskKeepsTheKeyOrSlot(t *testing.T) {
	eachOneAtATime(t, func(t *testing.T, open func(*core.Pool) core.Executor) {
		ex := open(newPool(t, core.Fixed(4)))
		var j journal
		must(call(background, ex, func(ctx context.Context) (int, error) {
			go func() {
				must(call(context.WithoutCancel(ctx), ex, func(ctx context.Context) (int, error) {
					time.Sleep(time.Hour)
					j.task(0)()
					return one(ctx)
				}))
			}()
			time.Sleep(time.Second)
			return one(ctx)
		}))
		wantErr(t, ex.Execute(j.task(1)), nil)
		j.want(t)
		time.Sleep(time.Hour)
		j.want(t, 0, 1)
	})
}

func TestHelpedFuturesLeaveNoBacklog(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		ex := open(pool, 4).at(0)
		wantErr(t, errorOf(call(background, pool, func(ctx context.Context) (_ int, err error) {
			for i := 0; i < 100 && err == nil; i++ {
				_, err = call(ctx, ex, one)
			}
			return 0, err
		})), nil)
	})
}

func TestAPoolTasksGoStopsWaitingForRoomWhenItsGroupEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, core.Fixed(2))
		l := must(lane.NewLimit(pool, 1, lane.WithBacklog(1)))
		block(t, l)
		block(t, l)
		outer := must(core.Submit(background, pool, func(ctx context.Context) (int, error) {
			parent, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			group := core.NewGroup(parent, l)
			group.Go(ctx, func(context.Context) error { return nil })
			return 0, group.Wait()
		}))
		time.Sleep(time.Second)
		synctest.Wait()
		ended, cancel := context.WithCancel(background)
		cancel()
		wantErr(t, errorOf(outer.Get(ended)), context.DeadlineExceeded)
	})
}
