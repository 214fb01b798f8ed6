package lane_test

import (
	"math"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
)

func TestALimitHoldsTasksBackWithoutHoldingWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, core.Fixed(3))
		l := must(lane.NewLimit(pool, 2))
		for range 10 {
			block(t, l)
		}
		want(t, "stats", l.Stats(), lane.Stats{Running: 2, Backlog: 8, Capacity: 1024, Accepted: 10})
		var j journal
		wantErr(t, pool.Execute(j.task(0)), nil)
		j.want(t, 0)
	})
}

func TestALimitChangesWhileRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := must(lane.NewLimit(newPool(t, core.Fixed(8)), 1))
		var releases []func()
		for range 8 {
			releases = append(releases, block(t, l))
		}
		wantErr(t, l.SetLimit(4), nil)
		synctest.Wait()
		want(t, "running", l.Stats().Running, 4)

		wantErr(t, l.SetLimit(2), nil)
		want(t, "limit", l.Limit(), 2)
		for i, running := range []int{3, 2, 2, 2, 2, 2, 1, 0} {
			releases[i]()
			synctest.Wait()
			want(t, "running", l.Stats().Running, running)
		}
	})
}

func TestASlowKeyDelaysNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, core.Fixed(2))
		k := must(lane.NewKeyed[int](pool))
		release := warmUp(t, pool, k.Key(0))
		var slow, others journal
		for key := 1; key <= 2000; key++ {
			if key <= 3 {
				wantErr(t, k.Execute(0, slow.task(key)), nil)
			}
			wantErr(t, k.ExecuteWait(background, key, others.task(key)), nil)
		}
		want(t, "tasks of other keys run", len(others.read()), 2000)
		slow.want(t)
		release()
		slow.want(t, 1, 2, 3)
	})
}

// Brisk tasks are taken several at a time, and the slow one comes at each place among them.
func TestATaskThatBlocksAmongBriskOnesHoldsUpOnlyItsOwnKey(t *testing.T) {
	for at := 200; at < 240; at++ {
		synctest.Test(t, func(t *testing.T) {
			const tasks, keys = 400, 10
			pool := newPool(t, core.Single())
			k, gate := must(lane.NewKeyed[int](pool, lane.WithBacklog(tasks))), make(chan struct{})
			var journals [keys]journal
			pool.Pause()
			for i := range tasks {
				wantErr(t, k.Execute(i%keys, func() {
					if journals[i%keys].task(i)(); i == at {
						<-gate
					}
				}), nil)
			}
			pool.Resume()
			ran := func() (n int) {
				for key := range journals {
					ids := journals[key].read()
					if n += len(ids); !slices.IsSorted(ids) {
						t.Errorf("key %d ran %v", key, ids)
					}
				}
				return n
			}
			want(t, "backlog", tasks-ran(), k.Stats().Backlog)
			wantErr(t, pool.Reconfigure(core.Fixed(2)), nil)
			want(t, "tasks run beside the slow one", ran(), tasks-(tasks-1-at)/keys)
			close(gate)
			want(t, "tasks run", ran(), tasks)
		})
	}
}

func TestKeysTakeTurnsOnOneWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := must(lane.NewKeyed[int](newPool(t, core.Single())))
		release := block(t, k.Key(0))
		var j journal
		for _, key := range []int{1, 1, 1, 1, 2, 2, 3} {
			wantErr(t, k.Execute(key, j.task(key)), nil)
		}
		release()
		j.want(t, 1, 2, 3, 1, 2, 1, 1)
	})
}

func TestAKeyThatNeverRunsDryLetsANewOneIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, core.Single())
		k := must(lane.NewKeyed[string](pool))
		runs, seenAt := 0, 0
		var busy func()
		busy = func() {
			if runs++; runs == 1000 && k.Execute("new", func() { seenAt = runs }) != nil || runs < 2000 && k.Execute("busy", busy) != nil {
				t.Error("the lane refused a task")
			}
		}
		for range 10 {
			wantErr(t, k.Execute("busy", busy), nil)
		}
		wantErr(t, pool.AwaitIdle(background), nil)
		if seenAt < 1000 || seenAt > 1020 {
			t.Errorf("a key submitted in run 1000 of a busy one ran after run %d", seenAt)
		}
	})
}

func TestBadKeysAreRefusedAndHarmNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := must(lane.NewKeyed[any](newPool(t)))
		var j journal
		for _, key := range []any{math.NaN(), []int{1}, func() {}, struct{ f float64 }{math.NaN()}, [1]any{map[int]int{}}} {
			wantErr(t, k.Execute(key, j.task(9)), lane.ErrBadKey)
			wantErr(t, k.ExecuteWait(background, key, j.task(9)), lane.ErrBadKey)
			wantErr(t, k.Key(key).Execute(j.task(9)), lane.ErrBadKey)
			// From a task, whose own port is then compared with this one.
			wantErr(t, errorOf(call(background, k.Key(nil), calling(k.Key(key), one))), lane.ErrBadKey)
		}
		release := block(t, k.Key(0.0))
		wantErr(t, k.Execute(math.Copysign(0, -1), j.task(0)), nil) // the same key
		j.want(t)
		release()
		j.want(t, 0)
	})
}

func TestUrgentTasksStartFirstAndLevelsKeepTheirOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, core.Single())
		p := must(lane.NewPriority(pool, 3, lane.WithBacklog(1200)))
		release := warmUp(t, pool, p.Level(2))
		var j journal
		for _, id := range []int{20, 10, 21, 0, 11, 1} {
			wantErr(t, p.Execute(id/10, func() {
				if j.task(id)(); id == 10 && p.Execute(0, j.task(2)) != nil {
					t.Error("the lane refused a task")
				}
			}), nil)
		}
		release()
		j.want(t, 0, 1, 10, 2, 11, 20, 21)
	})
}

func TestNoLevelIsStarved(t *testing.T) {
	for _, levels := range []int{2, 3, lane.MaxLevels} {
		synctest.Test(t, func(t *testing.T) {
			const each = 1000
			pool := newPool(t, core.Single())
			p, release := must(lane.NewPriority(pool, levels, lane.WithBacklog(each*levels))), block(t, pool)
			var j journal
			for i := range each * levels {
				wantErr(t, p.Execute(i%levels, j.task(i%levels)), nil)
			}
			release()
			ran := j.read()[:each] // while every level has work
			for level := 1; level < levels; level++ {
				most := 8*level + levels - 1 - level
				for from := range each - most {
					if !slices.Contains(ran[from:from+most+1], level) {
						t.Fatalf("level %d of %d was passed over more than %d times in a row", level, levels, most)
					}
				}
			}
			if lower := len(slices.DeleteFunc(ran, func(level int) bool { return level == 0 })); lower >= each/2 {
				t.Errorf("the lower of %d levels had %d of %d starts", levels, lower, each)
			}
		})
	}
}
