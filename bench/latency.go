package bench

import (
	"time"

	"github.com/aclements/go-moremath/stats"
	"github.com/loov/hrtime"
)

// openLoop submits tasks at a fixed rate a second, whatever the pool does, and records latency
// from the time each was due: a submitter that the pool holds up does not excuse the tasks behind.
// Without wait, the submitter keeps running and latency ends when the task starts. With wait, it
// ends when the submitter learns that the task has finished.
//
// The submitter spins between tasks, because a sleep is far coarser than the gaps.
func openLoop(rate int, wait bool) driver {
	gap := time.Second / time.Duration(rate)
	return func(t *trial, open func() (Pool, error)) error {
		ends := make([]time.Duration, t.n) // ends[i] belongs to task i, or with wait to the submitter
		var first time.Duration
		err := using(func(t *trial, p Pool) error {
			submit := p.Submit
			if wait {
				submit = t.waiting(p)
			} else {
				work := t.tasks.work
				t.tasks.work = func(i int) { ends[i] = hrtime.Now(); work(i) }
			}
			t.start()
			defer t.stop()
			first = hrtime.Now()
			for i := range t.n {
				spinUntil(first + time.Duration(i)*gap)
				if err := submit(i, i+1); err != nil {
					return err
				}
				if wait {
					ends[i] = hrtime.Now()
				}
			}
			return nil
		})(t, open)

		sample := stats.Sample{Xs: make([]float64, t.n)}
		for i, end := range ends {
			sample.Xs[i] = float64(end - first - time.Duration(i)*gap)
		}
		sample.Sort()
		for unit, q := range map[string]float64{UnitP50: 0.5, UnitP99: 0.99, UnitP999: 0.999} {
			t.values[unit] = sample.Quantile(q)
		}
		return err
	}
}

func spinUntil(due time.Duration) {
	for hrtime.Now() < due {
		continue
	}
}
