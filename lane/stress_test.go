package lane_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
)

var stressSeeds = flag.Uint64("seeds", 60, "how many seeds the stress test tries")

const (
	submitters   = 4
	perSubmitter = 1500
	stressKeys   = 24
)

// A trial is one seed's pool, lanes and records.
type trial struct {
	t        *testing.T
	pool     *core.Pool
	limit    *lane.Limit
	keyed    *lane.Keyed[int]
	priority *lane.Priority

	// rough is how many submissions in a thousand are of an unusual kind. Without any, the lanes
	// take their ways for quick tasks.
	rough    int
	accepted [submitters * perSubmitter]bool
	runs     [submitters * perSubmitter]atomic.Int32
	inLimit  atomic.Int32
	inKey    [stressKeys]atomic.Int32
	lastOf   [stressKeys][submitters]int // unguarded: the race detector checks the key's order too
	returned atomic.Bool                 // the test itself is calling what ShutdownNow gave back
}

func TestEveryAcceptedTaskRunsOnceAndByTheRulesUnderStress(t *testing.T) {
	for seed := range *stressSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { newTrial(t, seed).run(seed) })
	}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func newTrial(t *testing.T, seed uint64) *trial {
	r := rand.New(rand.NewPCG(seed, submitters))
	policy := policies[pick(r, slices.Sorted(maps.Keys(policies))...)]
	size := pick(r, core.Single(), core.Fixed(3), core.WithWorkers(0, 8), core.Fixed(8))
	if r.IntN(4) == 0 && policy != policies["DiscardOldest"] {
		size = core.Cached(4)
	}
	pool := newPool(t, core.WithQueue(2), size, core.WithPolicy(policy), core.WithPanicHandler(func(*core.PanicError) {}))
	backlog := lane.WithBacklog(pick(r, 1, 2, 5, 9, 64, 1024, 1024))
	return &trial{
		t: t, pool: pool, rough: pick(r, 0, 0, 2, 50),
		limit:    must(lane.NewLimit(pool, testLimit, backlog)),
		keyed:    must(lane.NewKeyed[int](pool, backlog)),
		priority: must(lane.NewPriority(pool, testLevels, backlog)),
	}
}

func (tr *trial) run(seed uint64) {
	var unstarted []func()
	var wg sync.WaitGroup
	for who := range submitters {
		wg.Go(func() {
			r := rand.New(rand.NewPCG(seed, uint64(who)))
			stopAt := r.IntN(perSubmitter)
			for i := range perSubmitter {
				switch {
				case who != 0 || i != stopAt:
				case seed%3 == 0:
					tr.pool.Shutdown()
				case seed%3 == 1:
					unstarted = tr.pool.ShutdownNow()
				}
				tr.disturb(r)
				tr.submit(r, who, who*perSubmitter+i)
			}
		})
	}
	wg.Wait()
	wantErr(tr.t, tr.pool.Close(), nil)
	tr.returned.Store(true)
	for _, task := range unstarted {
		task()
	}
	for id := range tr.runs {
		if runs := tr.runs[id].Load(); runs > 1 || (runs == 1) != tr.accepted[id] {
			tr.t.Fatalf("task %d: accepted %v, ran %d times", id, tr.accepted[id], runs)
		}
	}
	for _, s := range []lane.Stats{tr.limit.Stats(), tr.keyed.Stats(), tr.priority.Stats()} {
		want(tr.t, "running, backlog and waiting", [3]int{s.Running, s.Backlog, s.Waiting}, [3]int{})
	}
}

func (tr *trial) disturb(r *rand.Rand) {
	if r.IntN(1000) >= tr.rough {
		return
	}
	switch r.IntN(4) {
	case 0:
		tr.pool.Pause()
		runtime.Gosched()
		tr.pool.Resume()
	case 1:
		tr.check(tr.limit.SetLimit(1 + r.IntN(testLimit)))
	case 2:
		if s := tr.keyed.Stats(); s.Backlog > s.Capacity {
			tr.t.Errorf("the backlog is over its capacity: %+v", s)
		}
	default:
		// A pool task that waits on a lane, and so assists it. Nothing here waits for it.
		inner := pick[core.Executor](r, tr.limit, tr.keyed.Key(r.IntN(stressKeys)), tr.priority.Level(1))
		tr.check(errorOf(core.Submit(background, tr.pool, summing(inner, 3))))
	}
}

func (tr *trial) check(err error) {
	if err != nil && !errors.Is(err, core.ErrSaturated) && !errors.Is(err, core.ErrShutdown) && !errors.Is(err, context.Canceled) {
		tr.t.Error(err)
	}
}

func (tr *trial) submit(r *rand.Rand, who, id int) {
	end := func() {}
	if r.IntN(1000) < tr.rough {
		end = pick(r, runtime.Gosched, runtime.Goexit, func() { panic("boom") })
	}
	body := func() {
		if tr.runs[id].Add(1); !tr.returned.Load() {
			end()
		}
	}
	within := func(count *atomic.Int32, most int32) {
		defer count.Add(-1)
		if n := count.Add(1); n > most {
			tr.t.Errorf("%d tasks ran at once, want at most %d", n, most)
		}
		body()
	}
	ex, task := tr.priority.Level(r.IntN(testLevels)), body
	switch key := r.IntN(1 + r.IntN(stressKeys)); id % perSubmitter / 250 % 3 {
	case 0:
		ex, task = tr.keyed.Key(key), func() {
			if tr.lastOf[key][who] > id {
				tr.t.Errorf("key %d ran task %d after %d", key, id, tr.lastOf[key][who])
			}
			tr.lastOf[key][who] = id
			within(&tr.inKey[key], 1)
		}
	case 1:
		ex, task = tr.limit, func() { within(&tr.inLimit, testLimit) }
	}

	var err error
	switch n := r.IntN(1000); {
	case n < tr.rough:
		ctx, cancel := context.WithCancel(background)
		go cancel()
		err = ex.ExecuteWait(ctx, task)
	case n < 200:
		err = ex.Execute(task)
	default:
		err = ex.ExecuteWait(background, task)
	}
	tr.check(err)
	tr.accepted[id] = err == nil
}
