package lane_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
)

var policies = map[string]core.Policy{
	"Abort": core.Abort, "CallerRuns": core.CallerRuns, "Discard": core.Discard, "DiscardOldest": core.DiscardOldest,
	"Block": core.Block, "own": core.PolicyFunc(func(func()) error { return nil }),
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadSettingsAreNamed(t *testing.T) {
	pool := newPool(t)
	for text, err := range map[string]error{
		"pool is nil":       errorOf(lane.NewKeyed[int](nil)),
		"option 1 is nil":   errorOf(lane.NewKeyed[int](pool, lane.WithBacklog(1), nil)),
		"limit 0":           errorOf(lane.NewLimit(pool, 0)),
		"limit -1":          must(lane.NewLimit(pool, 1)).SetLimit(-1),
		"backlog 0":         errorOf(lane.NewLimit(pool, 1, lane.WithBacklog(0))),
		"backlog 268435457": errorOf(lane.NewLimit(pool, 1, lane.WithBacklog(core.MaxCapacity+1))),
		"share 0":           errorOf(lane.NewKeyed[int](pool, lane.WithShare(0))),
		"share 9 is above":  errorOf(lane.NewKeyed[int](pool, lane.WithShare(9), lane.WithBacklog(8))),
		"share 3 needs":     errorOf(lane.NewLimit(pool, 1, lane.WithShare(3))),
		"0 levels":          errorOf(lane.NewPriority(pool, 0)),
		"17 levels":         errorOf(lane.NewPriority(pool, lane.MaxLevels+1)),
		"level 2":           must(lane.NewPriority(pool, 2)).Execute(2, func() {}),
		"level -1":          must(lane.NewPriority(pool, 2)).ExecuteWait(background, -1, func() {}),
		"level 5":           errorOf(core.Submit(background, must(lane.NewPriority(pool, 2)).Level(5), one)),
	} {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got error %v, want one with %q", err, text)
		}
	}
}

func TestNilTasksAndEndedContextsAreRefused(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		s := open(newPool(t), 4)
		ended, cancel := context.WithCancel(background)
		cancel()
		wantErr(t, s.at(0).Execute(nil), core.ErrNilTask)
		wantErr(t, s.at(0).ExecuteWait(background, nil), core.ErrNilTask)
		wantErr(t, s.at(0).ExecuteWait(ended, func() {}), context.Canceled)
		want(t, "stats", s.stats(), lane.Stats{Capacity: 4})
	})
}

// The pool's own queue is full too, so its policy would have every reason to act.
func TestAFullBacklogRefusesAndKeepsItsTasksUnderEveryPolicy(t *testing.T) {
	for name, policy := range policies {
		t.Run(name, func(t *testing.T) {
			eachForm(t, func(t *testing.T, open form) {
				pool := newPool(t, core.Single(), core.WithQueue(1), core.WithPolicy(policy))
				s, release := open(pool, 3), block(t, pool)
				wantErr(t, pool.Execute(func() {}), nil)
				var j journal
				for i := range 3 {
					wantErr(t, s.at(0).Execute(j.task(i)), nil)
				}
				wantErr(t, s.at(0).Execute(j.task(3)), core.ErrSaturated)
				wantErr(t, errorOf(core.Submit(background, s.at(1), one)), core.ErrSaturated)
				if name == "DiscardOldest" {
					wantErr(t, pool.Execute(func() {}), nil)
				}
				j.want(t)
				want(t, "stats", s.stats(), lane.Stats{Backlog: 3, Capacity: 3, Accepted: 3, Rejected: 2})
				release()
				j.want(t, 0, 1, 2)
				want(t, "stats", s.stats(), lane.Stats{Capacity: 3, Accepted: 3, Rejected: 2})
			})
		})
	}
}

func TestWaitingSubmittersAreServedInOrderAndNotOvertaken(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		s := open(pool, 1)
		ex := s.at(0)
		first, second := block(t, ex), block(t, ex)
		var j journal
		var results []<-chan error
		for i := range 5 {
			results = append(results, waitInLine(background, ex, j.task(i)))
		}
		want(t, "waiting", s.stats().Waiting, 5)

		first()
		wantErr(t, <-results[0], nil) // though no other task ends
		wantErr(t, ex.Execute(j.task(9)), core.ErrSaturated)
		second()
		for _, result := range results[1:] {
			wantErr(t, <-result, nil)
		}
		j.want(t, 0, 1, 2, 3, 4)
	})
}

func TestGivingUpCostsNoCapacity(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		s, release := open(pool, 1), block(t, pool)
		var j journal
		wantErr(t, s.at(0).Execute(j.task(0)), nil)
		ctx, cancel := context.WithCancel(background)
		impatient, patient := waitInLine(ctx, s.at(0), j.task(1)), waitInLine(background, s.at(0), j.task(2))
		cancel()
		wantErr(t, <-impatient, context.Canceled)
		release()
		wantErr(t, <-patient, nil)
		j.want(t, 0, 2)
		want(t, "stats", s.stats(), lane.Stats{Capacity: 1, Accepted: 2})
	})
}

func TestOneKeyOrLevelCannotFillTheBacklog(t *testing.T) {
	for name, open := range map[string]func(*core.Pool) func(int) core.Executor{
		"keyed": func(p *core.Pool) func(int) core.Executor {
			return must(lane.NewKeyed[int](p, lane.WithBacklog(6))).Key
		},
		"priority": func(p *core.Pool) func(int) core.Executor {
			return must(lane.NewPriority(p, 2, lane.WithBacklog(6))).Level
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				pool := newPool(t, core.Single())
				at, release := open(pool), block(t, pool)
				var j journal
				for range 3 {
					wantErr(t, at(1).Execute(j.task(1)), nil)
				}
				wantErr(t, at(1).Execute(j.task(9)), core.ErrSaturated)
				waiter := waitInLine(background, at(1), j.task(1))
				for range 3 {
					wantErr(t, at(0).Execute(j.task(0)), nil)
				}
				release()
				wantErr(t, <-waiter, nil)
				want(t, "tasks run", len(j.read()), 7)
			})
		})
	}
}

func TestAWaiterForASlowKeyHoldsUpNobodyBehindIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := must(lane.NewKeyed[string](newPool(t, core.Fixed(2)), lane.WithBacklog(2)))
		slow, other := block(t, k.Key("slow")), block(t, k.Key("other"))
		var j journal
		wantErr(t, k.Execute("slow", j.task(3)), nil)
		wantErr(t, k.Execute("other", j.task(1)), nil)
		ahead, behind := waitInLine(background, k.Key("slow"), j.task(4)), waitInLine(background, k.Key("third"), j.task(2))
		other()
		wantErr(t, <-behind, nil)
		j.want(t, 1, 2)
		slow()
		wantErr(t, <-ahead, nil)
		j.want(t, 1, 2, 3, 4)
	})
}

func TestEveryWaiterForOneKeysShareIsServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key := must(lane.NewKeyed[int](newPool(t, core.Single()), lane.WithShare(1))).Key(0)
		release := block(t, key)
		var j journal
		for i := range 5 {
			waitInLine(background, key, j.task(i))
		}
		release()
		j.want(t, 0, 1, 2, 3, 4)
	})
}

func TestTheBacklogStaysExactWhileATaskBlocksAmongBriskOnes(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		s, gate := open(pool, 400), make(chan struct{})
		defer close(gate)
		release := warmUp(t, pool, s.at(0))
		for i := range 400 {
			wantErr(t, s.at(0).Execute(func() {
				if i == 100 {
					<-gate
				}
			}), nil)
		}
		release()
		synctest.Wait()
		for range 101 {
			wantErr(t, s.at(1).Execute(func() {}), nil)
		}
		wantErr(t, s.at(1).Execute(func() {}), core.ErrSaturated)
		want(t, "tasks returned", len(pool.ShutdownNow()), 400)
	})
}
