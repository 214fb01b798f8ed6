package lane_test

import (
	"flag"
	"runtime"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
)

var distinctKeys = flag.Int("keys", 300_000, "how many distinct keys the memory test submits")

func heapInUse() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// One key stays busy throughout, so the lane never has an idle moment in which to tidy up.
func TestKeysWithoutWorkHoldNoMemory(t *testing.T) {
	for name, c := range map[string]struct{ keys, backlog int }{"in a stream": {*distinctKeys, 1024}, "in one burst": {200_000, 200_000}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				pool := newPool(t, core.Fixed(2))
				k := must(lane.NewKeyed[int](pool, lane.WithBacklog(c.backlog)))
				block(t, k.Key(-1))
				before := heapInUse()
				pool.Pause()
				for key := range c.keys {
					if key == c.backlog-1 {
						pool.Resume()
					}
					if err := k.ExecuteWait(background, key, func() {}); err != nil {
						t.Fatal(err)
					}
				}
				synctest.Wait()
				grown := heapInUse() - before
				t.Logf("%d keys left %d bytes", k.Stats().Accepted-1, grown)
				if grown > 1<<20 {
					t.Error("that is over a megabyte")
				}
			})
		})
	}
}

func TestFinishedTasksKeysAndForgottenLanesAreCollectable(t *testing.T) {
	type payload [64]byte
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(t, core.Single())
		k := must(lane.NewKeyed[*payload](pool))
		var finished []weak.Pointer[payload]
		pool.Pause()
		for range 500 {
			key, captured := new(payload), new(payload)
			finished = append(finished, weak.Make(key), weak.Make(captured))
			wantErr(t, k.Execute(key, func() { captured[0]++ }), nil)
		}
		pool.Resume()
		synctest.Wait()
		runtime.GC()
		for i, p := range finished {
			if p.Value() != nil {
				t.Fatalf("the key or task of submission %d is still referred to", i/2)
			}
		}
		forgotten := weak.Make(k)
		runtime.GC()
		want(t, "the forgotten lane", forgotten.Value(), nil)
	})
}
