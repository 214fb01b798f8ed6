package peers

import (
	"time"

	"github.com/panjf2000/ants/v2"

	"github.com/ringpool/ringpool/bench"
)

// ants has no queue: a submitter waits for a worker. Purging is off, which spares it a goroutine
// and keeps its workers for as long as ringpool keeps its own.
func antsLibrary() bench.Library {
	ants.Release()
	return bench.Library{Name: "ants", Bounds: bench.BoundsBacklog, Entries: entries{
		bench.Execute: openAnts(false),
		bench.Abort:   openAnts(true),
		bench.Typed:   openTypedAnts,
	}}
}

func openAnts(refuse bool) bench.Opener {
	return func(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
		p, err := ants.NewPool(s.Workers, ants.WithDisablePurge(true), ants.WithNonblocking(refuse))
		if err != nil {
			return bench.Pool{}, err
		}
		submit := p.Submit
		if refuse {
			submit = func(task func()) error { _ = p.Submit(task); return nil }
		}
		return bench.Pool{Submit: bench.Each(t.Funcs(), submit), Close: release(p.ReleaseTimeout), Queueless: true}, nil
	}
}

func openTypedAnts(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
	p, err := ants.NewPoolWithFuncGeneric(s.Workers, t.Run, ants.WithDisablePurge(true))
	if err != nil {
		return bench.Pool{}, err
	}
	return bench.Pool{Submit: bench.Each(t.Indices(), p.Invoke), Close: release(p.ReleaseTimeout)}, nil
}

func release(within func(time.Duration) error) func() error {
	return func() error { return within(time.Minute) }
}
