package bench

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/puzpuzpuz/xsync/v3"
)

// Names that targets refer to.
const (
	channel   = "channel"
	afterFunc = "afterfunc"
	parked    = "parked"
)

// baselines returns what a Go programmer would write without a pool library.
func baselines() []Library {
	return []Library{
		channelLibrary(),
		mutexLibrary(),
		{Name: Goroutine, Bounds: BoundsNothing, Entries: map[Entry]Opener{
			Execute: goroutinePerTask, Unbounded: goroutinePerTask, Group: goroutineGroup,
		}},
		{Name: "semaphore", Bounds: BoundsBacklog, Entries: map[Entry]Opener{Execute: goroutinePerToken}},
		{Name: "strides", Bounds: BoundsBacklog, Entries: map[Entry]Opener{Map: mapByStrides}},
		{Name: afterFunc, Bounds: BoundsNothing, Entries: map[Entry]Opener{Cancel: cancelTimers, Delay: fireTimers}},
	}
}

func goroutinePerTask(_ Shape, t *Tasks) (Pool, error) {
	var wg sync.WaitGroup
	return Pool{Close: Closer(wg.Wait), Submit: Each(t.Funcs(), func(task func()) error {
		wg.Go(task)
		return nil
	})}, nil
}

// goroutineGroup is a bare WaitGroup: it neither gathers errors nor cancels.
func goroutineGroup(_ Shape, t *Tasks) (Pool, error) {
	funcs := t.Funcs()
	return Pool{Close: Closer(nil), Waits: true, Submit: func(lo, hi int) error {
		var wg sync.WaitGroup
		for _, task := range funcs[lo:hi] {
			wg.Go(task)
		}
		wg.Wait()
		return nil
	}}, nil
}

// goroutinePerToken needs no WaitGroup: whoever holds every token knows that no task is running.
func goroutinePerToken(s Shape, t *Tasks) (Pool, error) {
	tokens := make(chan struct{}, s.Workers)
	return Pool{
		Submit: Each(t.Funcs(), func(task func()) error {
			tokens <- struct{}{}
			go func() { task(); <-tokens }()
			return nil
		}),
		Close: Closer(func() {
			for range s.Workers {
				tokens <- struct{}{}
			}
		}),
	}, nil
}

// parkedGoroutines leaves each task's goroutine blocked: the least that an idle worker can cost.
func parkedGoroutines(_ Shape, t *Tasks) (Pool, error) {
	var wg sync.WaitGroup
	quit := make(chan struct{})
	return Pool{
		Submit: Each(t.Funcs(), func(task func()) error {
			wg.Go(func() { task(); <-quit })
			return nil
		}),
		Close: Closer(func() { close(quit); wg.Wait() }),
	}, nil
}

// cancelAll makes the Submit of a [Cancel] entry. A task's mark records that its timer was stopped.
func cancelAll[H any](t *Tasks, set func() (H, error), cancel func(H) bool) func(lo, hi int) error {
	type timer struct {
		task   int
		handle H
	}
	return Gather(t.Indices(), func(i int) (timer, error) {
		handle, err := set()
		return timer{i, handle}, err
	}, func(tm timer) error {
		if cancel(tm.handle) {
			t.Run(tm.task)
		}
		return nil
	})
}

func cancelTimers(s Shape, t *Tasks) (Pool, error) {
	set := func() (*time.Timer, error) { return time.AfterFunc(s.Delay, func() {}), nil }
	return Pool{Submit: cancelAll(t, set, (*time.Timer).Stop), Close: Closer(nil), Waits: true}, nil
}

func fireTimers(s Shape, t *Tasks) (Pool, error) {
	var wg sync.WaitGroup
	tasks := Wrap(t, func(i int) func() { return func() { t.Run(i); wg.Done() } })
	return Pool{Close: Closer(wg.Wait), Submit: Each(tasks, func(task func()) error {
		wg.Add(1)
		time.AfterFunc(s.Delay, task)
		return nil
	})}, nil
}

// spinningQueue makes a [Queue] entry of a queue that never blocks: both sides yield and try again.
func spinningQueue(s Shape, t *Tasks, put func(int), take func() int) Pool {
	const stop = -1
	var consumers sync.WaitGroup
	for range s.Workers {
		consumers.Go(func() {
			for i := take(); i != stop; i = take() {
				t.Run(i)
			}
		})
	}
	return Pool{
		Submit: Each(t.Indices(), func(i int) error { put(i); return nil }),
		Close: Closer(func() {
			for range s.Workers {
				put(stop)
			}
			consumers.Wait()
		}),
	}
}

// xsyncLibrary tries and yields, as xsync advises in place of its blocking methods.
func xsyncLibrary() Library {
	open := func(s Shape, t *Tasks) (Pool, error) {
		q := xsync.NewMPMCQueueOf[int](s.Queue)
		return spinningQueue(s, t, func(i int) {
			for !q.TryEnqueue(i) {
				runtime.Gosched()
			}
		}, func() int {
			for {
				if i, ok := q.TryDequeue(); ok {
					return i
				}
				runtime.Gosched()
			}
		}), nil
	}
	return Library{Name: "xsync", Bounds: BoundsBacklog, Entries: map[Entry]Opener{Queue: open}}
}

// mapByStrides is the map that needs no library: each goroutine claims 64 items at a time.
func mapByStrides(s Shape, t *Tasks) (Pool, error) {
	const stride = 64
	in, f := t.Indices(), func(i int) int { t.Run(i); return i }
	return Pool{Close: Closer(nil), Waits: true, Submit: func(lo, hi int) error {
		mapStrides(in[lo:hi], s.Workers, stride, f)
		return nil
	}}, nil
}

// mapStrides takes f as a value, as a library must.
//
//go:noinline
func mapStrides(in []int, workers, stride int, f func(int) int) []int {
	out := make([]int, len(in))
	var claimed atomic.Int64 // items below it have an owner
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for end := 0; end < len(in); {
				end = int(claimed.Add(int64(stride)))
				for i := end - stride; i < min(end, len(in)); i++ {
					out[i] = f(in[i])
				}
			}
		})
	}
	wg.Wait()
	return out
}
