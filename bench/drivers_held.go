package bench

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"time"
)

// hold makes the first n tasks block, submits them and returns once all are running. They end when
// release is called.
func (t *trial) hold(p Pool, n int) (release func(), err error) {
	started, gate := make(chan struct{}, n), make(chan struct{})
	t.tasks.work = func(i int) {
		if i < n {
			started <- struct{}{}
			<-gate
		}
	}
	for i := 0; i < n && err == nil; i++ {
		if err = p.Submit(i, i+1); err == nil {
			<-started
		}
	}
	return func() { close(gate) }, err
}

// saturated times submissions to a pool whose workers are all held and whose queue is full. The
// pool thus meets each of them with its policy. ran says which tasks that should leave to run, given
// that the first filled of all total went in before the clock started.
func saturated(s Shape, ran func(i, filled, total int) bool) driver {
	return func(t *trial, open func() (Pool, error)) error {
		filled := s.Workers + s.Queue
		total := filled + t.n
		t.tasks.reset(total)
		return using(func(t *trial, p Pool) error {
			t.ran = func(i int) bool { return ran(i, filled, total) && (i < s.Workers || !p.Queueless) }
			release, err := t.hold(p, s.Workers)
			defer release()
			if err == nil {
				err = p.Submit(s.Workers, filled)
			}
			if err != nil {
				return fmt.Errorf("filling the pool: %w", err)
			}
			t.start()
			defer t.stop()
			return p.Submit(filled, total)
		})(t, open)
	}
}

// idleWorkers has every worker run one task, then measures the pool at rest. There is a task for
// each worker, so its figures are per worker.
func idleWorkers(rest time.Duration) driver {
	return func(t *trial, open func() (Pool, error)) error {
		t.tasks.Funcs()
		debug.FreeOSMemory() // or the runtime would do it in the background, on the clock
		before := memoryLive()
		return using(func(t *trial, p Pool) error {
			release, err := t.hold(p, t.n)
			release()
			time.Sleep(rest / 5)
			t.values[UnitRetained] = (memoryLive() - before) / float64(t.n)
			t.collect = false
			time.Sleep(rest / 5) // the collector's last work is not the pool's
			t.start()
			time.Sleep(rest)
			t.stop()
			return err
		})(t, open)
	}
}

// retaining submits every task in one call, and also records the memory that this leaves in use.
func retaining(t *trial, p Pool) error {
	before := memoryLive()
	t.start()
	err := p.Submit(0, t.n)
	t.stop()
	t.values[UnitRetained] = max(memoryLive()-before, 0) / float64(t.n)
	runtime.KeepAlive(p) // what the opener built was counted in before
	return err
}
