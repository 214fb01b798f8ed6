// Package peers adapts other projects' pools to the bench harness. It is a module of its own, so that
// ringpool's users never depend on them.
package peers

import (
	"context"
	"runtime"

	"github.com/bytedance/gopkg/util/gopool"
	"github.com/gammazero/workerpool"
	"golang.org/x/sync/errgroup"

	"github.com/ringpool/ringpool/bench"
)

type entries = map[bench.Entry]bench.Opener

// Libraries returns the peers. It releases the default pool of ants, whose tickers would otherwise
// run beside every contender.
func Libraries() []bench.Library {
	return []bench.Library{
		antsLibrary(),
		pondLibrary(),
		unboundedPondLibrary(),
		concLibrary(),
		{Name: "workerpool", Bounds: bench.BoundsWorkers, Entries: entries{
			bench.Execute: openWorkerpool, bench.Unbounded: openWorkerpool,
		}},
		{Name: "gopool", Bounds: bench.BoundsWorkers, Entries: entries{
			bench.Execute: openGopool, bench.Unbounded: openGopool,
		}},
		{Name: "errgroup", Bounds: bench.BoundsBacklog, Entries: entries{
			bench.Execute: openErrgroup, bench.Group: errgroupPerCall,
		}},
	}
}

// infallible adapts a way of submitting that returns nothing.
func infallible[T any](submit func(T)) func(T) error {
	return func(task T) error { submit(task); return nil }
}

// fallible returns the tasks in the form that groups take.
func fallible(t *bench.Tasks) []func() error {
	return bench.Wrap(t, func(i int) func() error { return func() error { t.Run(i); return nil } })
}

// perCall is a pool with nothing to close: each call does its tasks from start to finish.
func perCall(submit func(lo, hi int) error) (bench.Pool, error) {
	return bench.Pool{Submit: submit, Close: bench.Closer(nil), Waits: true}, nil
}

func openWorkerpool(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
	p := workerpool.New(s.Workers)
	return bench.Pool{Submit: bench.Each(t.Funcs(), p.Do), Close: bench.Closer(p.StopWait)}, nil
}

// openGopool spares gopool a WaitGroup, although it has no way to wait: its queue is FIFO and its
// workers leave when that is empty.
func openGopool(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
	p := gopool.NewPool("bench", int32(s.Workers), gopool.NewConfig())
	return bench.Pool{Submit: bench.Each(t.Funcs(), infallible(p.Go)), Close: bench.Closer(func() {
		last := make(chan struct{})
		p.Go(func() { close(last) })
		<-last
		for p.WorkerCount() > 0 {
			runtime.Gosched()
		}
	})}, nil
}

func openErrgroup(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
	g := new(errgroup.Group)
	g.SetLimit(s.Workers)
	return bench.Pool{Submit: bench.Each(fallible(t), infallible(g.Go)), Close: g.Wait}, nil
}

func errgroupPerCall(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
	tasks := fallible(t)
	return perCall(func(lo, hi int) error {
		g, _ := errgroup.WithContext(context.Background())
		g.SetLimit(s.Workers)
		for _, task := range tasks[lo:hi] {
			g.Go(task)
		}
		return g.Wait()
	})
}
