package main

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"
)

const (
	// hang is thousands of times the length of a round.
	hang = time.Minute
	// heapSlack covers what the runtime keeps of goroutines and threads, and the 1.5 MiB ring of an
	// unbounded queue for this pool and for a few before it, which may not have been collected yet.
	heapSlack = 8 << 20
	// heapEvery is how many rounds pass between readings of the heap, which cost a collection.
	heapEvery = 32
)

// A result is what one process did.
type result struct {
	Rounds, Tasks, Crashes uint64
	HeapGrowth             int64 // the most seen, in bytes
}

// soak plays rounds until d has passed, and at least one.
func soak(seed uint64, d time.Duration) (result, error) {
	var total result
	books := newBooks()
	goroutines, heap := runtime.NumGoroutine(), liveHeap()
	for start := time.Now(); total.Rounds == 0 || time.Since(start) < d; total.Rounds++ {
		r := newRound(seed+total.Rounds, books)
		watchdog := time.AfterFunc(hang, r.reportHang)
		stats, err := r.play()
		for err == nil && runtime.NumGoroutine() > goroutines {
			time.Sleep(10 * time.Microsecond) // if one stays, the watchdog shows it
		}
		watchdog.Stop()
		if total.Rounds%heapEvery == 0 {
			// The pool is still reachable, so that whatever it keeps of its tasks counts.
			if total.HeapGrowth = max(total.HeapGrowth, liveHeap()-heap); total.HeapGrowth > heapSlack {
				err = errors.Join(err, fmt.Errorf("the heap has grown by %d bytes", total.HeapGrowth))
			}
			runtime.KeepAlive(r)
		}
		if err != nil {
			return total, fmt.Errorf("%w\nin the round %+v\n%v", err, r.plan, stats)
		}
		total.Tasks += stats.Completed + stats.CallerRan
		total.Crashes += r.crashes.Load()
	}
	return total, nil
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // the first only retires what sync.Pools and cleanups hold
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func (r *round) reportHang() {
	debug.SetTraceback("all")
	panic(fmt.Sprintf("soak: a hang, or a goroutine left behind, in the round %+v", r.plan))
}
