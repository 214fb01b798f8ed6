package peers

import (
	"github.com/alitto/pond/v2"

	"github.com/ringpool/ringpool/bench"
)

// pond runs twice, with the workload's queue and with its default of no limit, because neither
// setting is the faster everywhere.
func pondLibrary() bench.Library {
	queue := func(s bench.Shape) pond.Option { return pond.WithQueueSize(s.Queue) }
	e := pondEntries(queue)
	e[bench.Abort] = pondWhenFull(func(func()) {})
	e[bench.CallerRuns] = pondWhenFull(func(task func()) { task() })
	return bench.Library{Name: "pond", Bounds: bench.BoundsBacklog, Entries: e}
}

func unboundedPondLibrary() bench.Library {
	e := pondEntries(func(bench.Shape) pond.Option { return pond.WithQueueSize(pond.Unbounded) })
	e[bench.Unbounded] = e[bench.Execute]
	return bench.Library{Name: "pond-unbounded", Bounds: bench.BoundsWorkers, Entries: e}
}

func pondEntries(queue func(bench.Shape) pond.Option) entries {
	return entries{
		bench.Execute: func(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
			p := pond.NewPool(s.Workers, queue(s))
			return bench.Pool{Submit: bench.Each(t.Funcs(), p.Go), Close: bench.Closer(p.StopAndWait)}, nil
		},
		bench.Futures: func(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
			p := pond.NewResultPool[int](s.Workers, queue(s))
			start := func(task func() int) (pond.ResultTask[int], error) { return p.Submit(task), nil }
			get := func(f pond.ResultTask[int]) error { _, err := f.Wait(); return err }
			return bench.Pool{Submit: bench.Gather(valued(t), start, get), Close: bench.Closer(p.StopAndWait), Waits: true}, nil
		},
		bench.InvokeAll: func(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
			p, tasks := pond.NewResultPool[int](s.Workers, queue(s)), valued(t)
			return bench.Pool{Close: bench.Closer(p.StopAndWait), Waits: true, Submit: func(lo, hi int) error {
				_, err := p.NewGroup().Submit(tasks[lo:hi]...).Wait()
				return err
			}}, nil
		},
		bench.Group: func(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
			p, tasks := pond.NewPool(s.Workers, queue(s)), fallible(t)
			return bench.Pool{Close: bench.Closer(p.StopAndWait), Waits: true, Submit: func(lo, hi int) error {
				return p.NewGroup().SubmitErr(tasks[lo:hi]...).Wait()
			}}, nil
		},
		bench.Limit: func(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
			p := pond.NewPool(s.Workers, queue(s))
			sub := p.NewSubpool(s.Limit)
			return bench.Pool{Submit: bench.Each(t.Funcs(), sub.Go), Close: bench.Closer(func() {
				sub.StopAndWait()
				p.StopAndWait()
			})}, nil
		},
	}
}

func valued(t *bench.Tasks) []func() int {
	return bench.Wrap(t, func(i int) func() int { return func() int { t.Run(i); return i } })
}

func pondWhenFull(full func(task func())) bench.Opener {
	return func(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
		p := pond.NewPool(s.Workers, pond.WithQueueSize(s.Queue), pond.WithNonBlocking(true))
		return bench.Pool{Close: bench.Closer(p.StopAndWait), Submit: bench.Each(t.Funcs(), func(task func()) error {
			if p.Go(task) != nil {
				full(task)
			}
			return nil
		})}, nil
	}
}
