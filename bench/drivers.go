package bench

import (
	"errors"
	"runtime"
	"sync"
	"time"
)

// A driver is the caller's side of a workload: it opens the pool, submits the trial's tasks in
// some pattern, times that, and closes the pool.
type driver func(t *trial, open func() (Pool, error)) error

// using makes a driver that opens the pool, calls use, and closes the pool off the clock.
func using(use func(*trial, Pool) error) driver {
	return func(t *trial, open func() (Pool, error)) error {
		p, err := open()
		if err != nil {
			return err
		}
		return errors.Join(use(t, p), p.Close())
	}
}

// whole is a chunk size that puts a submitter's whole share into one call.
const whole = 1 << 30

// flow shares the tasks among submitters, which submit them a chunk at a time as fast as they can.
// The clock stops when the pool has closed, which is how every task is known to have finished.
func flow(submitters, chunk int) driver {
	return func(t *trial, open func() (Pool, error)) error {
		p, err := open()
		if err != nil {
			return err
		}
		errs := make([]error, submitters)
		var wg sync.WaitGroup
		t.start()
		for s := range submitters {
			wg.Go(func() { errs[s] = inChunks(s*t.n/submitters, (s+1)*t.n/submitters, chunk, p.Submit) })
		}
		wg.Wait()
		err = p.Close()
		t.stop()
		return errors.Join(append(errs, err)...)
	}
}

func inChunks(lo, hi, chunk int, submit func(lo, hi int) error) error {
	for ; lo < hi; lo += min(chunk, hi-lo) {
		if err := submit(lo, lo+min(chunk, hi-lo)); err != nil {
			return err
		}
	}
	return nil
}

// withPeak adds peak memory, the pool's own included, to what d measures.
func withPeak(d driver) driver {
	return func(t *trial, open func() (Pool, error)) error {
		t.tasks.Funcs() // the closures are not the pool's memory
		defer t.watchPeak()()
		return d(t, open)
	}
}

// after makes every task call then when its work is done.
func (t *trial) after(then func(i int)) {
	if work := t.tasks.work; work != nil {
		t.tasks.work = func(i int) { work(i); then(i) }
	} else {
		t.tasks.work = then
	}
}

// waiting returns a function that submits one task and waits for it: through the pool if it
// can wait, and otherwise through a channel of the caller's own.
func (t *trial) waiting(p Pool) func(lo, hi int) error {
	if p.Waits {
		return p.Submit
	}
	done := make(chan struct{}, 1)
	t.after(func(int) { done <- struct{}{} })
	return func(lo, hi int) error {
		err := p.Submit(lo, hi)
		if err == nil {
			<-done
		}
		return err
	}
}

// roundTrips submits one task at a time and waits for it.
func roundTrips(t *trial, p Pool) error {
	call := t.waiting(p)
	t.start()
	defer t.stop()
	return inChunks(0, t.n, 1, call)
}

// bursts submits size tasks, waits for them, and rests for long enough that the workers park.
func bursts(size int, gap time.Duration) driver {
	return using(func(t *trial, p Pool) error {
		var wg sync.WaitGroup
		t.after(func(int) { wg.Done() })
		t.start()
		defer t.stop()
		return inChunks(0, t.n, size, func(lo, hi int) error {
			t.rest(gap)
			wg.Add(hi - lo)
			err := p.Submit(lo, hi)
			if err == nil {
				wg.Wait()
			}
			return err
		})
	})
}

// untilOthersFinish stops the clock when every task that is not slow has finished.
func untilOthersFinish(slow func(i int) bool) driver {
	return using(func(t *trial, p Pool) error {
		var wg sync.WaitGroup
		for i := range t.n {
			if !slow(i) {
				wg.Add(1)
			}
		}
		t.after(func(i int) {
			if !slow(i) {
				wg.Done()
			}
		})
		t.start()
		defer t.stop()
		err := p.Submit(0, t.n)
		if err == nil {
			wg.Wait()
		}
		return err
	})
}

// shortLived opens a pool for every size tasks and closes it again, all on the clock.
func shortLived(size int) driver {
	return func(t *trial, open func() (Pool, error)) error {
		t.tasks.Funcs()
		t.start()
		defer t.stop()
		return inChunks(0, t.n, size, func(lo, hi int) error {
			return using(func(_ *trial, p Pool) error { return p.Submit(lo, hi) })(t, open)
		})
	}
}

// alone runs the tasks in a loop and divides the time by the cores that a pool could have used.
func alone(t *trial, workers int) {
	t.start()
	for i := range t.n {
		t.tasks.Run(i)
	}
	t.stop()
	t.values[UnitTime] /= float64(min(workers, runtime.GOMAXPROCS(0), runtime.NumCPU()))
}

// freshClosures has d's submitters allocate each closure as they submit it, as most programs do.
func freshClosures(d driver) driver {
	return func(t *trial, open func() (Pool, error)) error {
		funcs := t.tasks.Funcs()
		return d(t, func() (Pool, error) {
			p, err := open()
			submit := p.Submit
			p.Submit = func(lo, hi int) error {
				return inChunks(lo, hi, 1, func(i, next int) error {
					prebuilt := funcs[i]
					funcs[i] = func() { t.tasks.Run(i) }
					err := submit(i, next)
					funcs[i] = prebuilt
					return err
				})
			}
			return p, err
		})
	}
}

// fromCold times one pool's whole life.
var fromCold = shortLived(whole)
