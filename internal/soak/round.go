package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
)

var errOnPurpose = errors.New("on purpose")

// A round is the life of one pool.
type round struct {
	plan
	rng   *rand.Rand
	books []*book

	pool     *core.Pool
	limit    *lane.Limit
	keyed    *lane.Keyed[int]
	priority *lane.Priority

	// over tells the submitters to stop.
	over atomic.Bool
	_    [64]byte // keeps the writes below off the fields that every task reads

	running, limited gauge
	// Each of these only rises, and is compared with another count once the pool has terminated.
	crashes, reports, drops, befores, afters, setups, teardowns atomic.Uint64
	// fault is set at most once, to the first thing that a task saw go wrong.
	fault atomic.Pointer[error]
}

func newRound(seed uint64, books [mostSubmitters]*book) *round {
	rng := rand.New(rand.NewPCG(seed, 0))
	r := &round{plan: newPlan(seed, rng), rng: rng}
	r.books = books[:r.submitters]
	r.running.limit, r.limited.limit = int32(r.ceiling), int32(1+rng.IntN(3))
	if r.callerRuns {
		r.running.limit += int32(r.submitters)
	}
	return r
}

func (r *round) note(err error) {
	if err != nil {
		fault := err // so that only a fault allocates
		r.fault.CompareAndSwap(nil, &fault)
	}
}

// handle is the body of every task that runs.
func (r *round) handle(task func()) {
	if r.gauged {
		r.running.enter()
		defer r.running.leave()
	}
	task()
	if r.crashEvery == 0 && !r.gauged {
		return
	}
	switch n := rand.Uint32(); {
	case r.crashEvery != 0 && n%r.crashEvery == 0:
		if r.crashes.Add(1)%2 == 0 && r.allowsGoexit() {
			runtime.Goexit()
		}
		panic(errOnPurpose)
	case r.gauged && n>>24 == 0:
		runtime.Gosched() // so that more tasks are under way than there are Ps
	}
}

func (r *round) setUp(int) (func(func()), func(), error) {
	if rand.IntN(16) == 0 {
		return nil, nil, errOnPurpose
	}
	r.setups.Add(1)
	return r.handle, func() { r.teardowns.Add(1) }, nil
}

func (r *round) open() (err error) {
	opts := append(r.settings(r.rng),
		core.WithPanicHandler(func(e *core.PanicError) { r.reports.Add(1); r.note(unless(e, errOnPurpose, core.ErrGoexit)) }),
		core.WithErrorHandler(func(err error) { r.note(unless(err, errOnPurpose)) }),
		core.WithDiscardHook(func(task func(), _ error) { r.drops.Add(1); task() }))
	if r.pinned {
		opts = append(opts, core.WithPinnedThreads())
	}
	if r.polling {
		opts = append(opts, core.WithPolling(20*time.Microsecond))
	}
	if r.observed {
		opts = append(opts, core.WithTiming(7), core.WithStallReport(time.Second, func(core.Stall) {}),
			core.WithBeforeHook(func(func()) { r.befores.Add(1) }), core.WithAfterHook(func(func(), error) { r.afters.Add(1) }))
	}
	if r.perWorker {
		r.pool, err = core.NewPerWorker(r.setUp, opts...)
	} else {
		r.pool, err = core.NewOf(r.handle, opts...)
	}
	if err != nil {
		return err
	}
	var errs [3]error
	backlog := lane.WithBacklog(oneOf(r.rng, 4, 64, 1024))
	r.limit, errs[0] = lane.NewLimit(r.pool, int(r.limited.limit), backlog)
	r.keyed, errs[1] = lane.NewKeyed[int](r.pool, backlog)
	r.priority, errs[2] = lane.NewPriority(r.pool, levels, backlog)
	return errors.Join(errs[:]...)
}

// play runs the round, and returns the pool's last statistics and all that went wrong.
func (r *round) play() (core.Stats, error) {
	if err := r.open(); err != nil {
		return core.Stats{}, err
	}
	var submitting sync.WaitGroup
	for i, b := range r.books {
		s := &submitter{round: r, book: b, index: i, rng: rand.New(rand.NewPCG(r.seed, uint64(i+1)))}
		submitting.Go(s.run)
	}
	finished := make(chan struct{})
	go func() { submitting.Wait(); close(finished) }()
	r.meddle(finished)

	var returned []func()
	switch r.ending {
	case "Shutdown":
		r.pool.Shutdown()
	case "ShutdownNow":
		returned = r.pool.ShutdownNow()
	}
	r.over.Store(true)
	<-finished
	// Close would wake the workers, and so hide a task that was stranded beside sleeping ones.
	r.note(r.pool.AwaitIdle(context.Background()))
	r.note(unless(r.pool.Close(), errOnPurpose))
	for _, task := range returned {
		task()
	}
	stats := r.pool.Stats()
	return stats, r.audit(stats)
}

// meddle lets the round's time pass, or less if the submitters finish.
func (r *round) meddle(finished <-chan struct{}) {
	for start := time.Now(); time.Since(start) < r.length; {
		select {
		case <-finished:
			return
		case <-time.After(time.Duration(r.rng.Int64N(int64(r.length) / 4))):
		}
		if !r.meddled {
			continue
		}
		switch r.rng.IntN(6) {
		case 0:
			r.pool.Pause()
			runtime.Gosched()
			r.pool.Resume()
		case 1:
			r.pool.Prestart()
			r.note(r.limit.SetLimit(1 + r.rng.IntN(int(r.limited.limit))))
		default:
			r.note(r.pool.Reconfigure(r.settings(r.rng)...))
		}
	}
}

func (r *round) audit(s core.Stats) error {
	errs := []error{r.running.audit("tasks"), r.limited.audit("tasks of a limit")}
	if fault := r.fault.Load(); fault != nil {
		errs = append(errs, *fault)
	}
	for _, b := range r.books {
		errs = append(errs, b.audit())
	}
	equal := func(what string, a, b uint64) {
		if a != b {
			errs = append(errs, fmt.Errorf("%s differ: %d and %d", what, a, b))
		}
	}
	equal("accepted and ended tasks", s.Accepted, s.Completed+s.Discarded+s.CallerRan+s.Removed)
	equal("crashes and their reports", r.crashes.Load(), r.reports.Load())
	equal("drops and their reports", s.Discarded, r.drops.Load())
	equal("set-ups and tear-downs", r.setups.Load(), r.teardowns.Load())
	if r.observed {
		equal("completed tasks and before hooks", s.Completed, r.befores.Load())
		equal("completed tasks and after hooks", s.Completed, r.afters.Load())
	}
	if s.LargestWorkers > r.ceiling || s.Workers+s.Queued+s.Waiting > 0 {
		errs = append(errs, errors.New("the pool had too many workers, or has something left"))
	}
	return errors.Join(errs...)
}
