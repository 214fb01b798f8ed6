package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"time"
)

// maxLap is the most tasks that one pool is given in a calibrated run. A longer run is made of
// several laps, so that the closures stay a small load on the cache and the collector.
const maxLap = 1 << 20

// A Result is the outcome of one run.
type Result struct {
	Tasks  int
	Values map[string]float64 // by unit
}

// A Runner runs the contenders of one workload, one at a time, on the same closures.
type Runner struct {
	workload Workload
	tasks    *Tasks
}

// NewRunner returns a runner for w.
func NewRunner(w Workload) *Runner { return &Runner{workload: w, tasks: new(Tasks)} }

// Size returns the number of tasks that c should run: the workload's fixed size, or else as many
// as take about d, which it finds by trial runs.
func (r *Runner) Size(ctx context.Context, c Contender, d time.Duration) (int, error) {
	if fixed := r.fixedSize(c); fixed != 0 {
		return fixed, nil
	}
	// Small runs are mostly start-up, so they overstate the cost of a task: grow until one is long
	// enough to predict from.
	for n := 256; ; {
		t, err := r.lap(ctx, c, n, false)
		if err != nil {
			return 0, err
		}
		predicted := int(min(float64(n)*float64(d)/float64(max(t.wall, 1)), 64*maxLap))
		if t.wall >= d/5 || n == maxLap {
			return max(predicted, 1), nil
		}
		n = min(max(predicted/3, 2*n), 64*n, maxLap)
	}
}

func (r *Runner) fixedSize(c Contender) int { return cmp.Or(c.tasks, r.workload.Tasks) }

// Run has c run n tasks. It fails if a task that should have run did not run exactly once.
// If ctx ends first, Run abandons the pool and the runner must not be used again.
func (r *Runner) Run(ctx context.Context, c Contender, n int) (Result, error) {
	if n < 1 {
		return Result{}, fmt.Errorf("bench: a run needs at least 1 task, got %d", n)
	}
	size := cmp.Or(r.fixedSize(c), maxLap)
	values := map[string]float64{}
	left := n
	for laps := (n + size - 1) / size; laps > 0; laps-- {
		tasks := left / laps
		left -= tasks
		t, err := r.lap(ctx, c, tasks, true)
		if err != nil {
			return Result{}, err
		}
		for unit, v := range t.values {
			values[unit] += v * float64(tasks) / float64(n)
		}
	}
	// The pool's start-up and the runtime allocate a little in every run. Unrounded, that would
	// read as a change between two runs of the same code.
	for unit, v := range values {
		if values[unit] = math.Round(v*100) / 100; unit == UnitBytes || unit == UnitRetained {
			values[unit] = math.Round(v)
		}
	}
	return Result{Tasks: n, Values: values}, nil
}

// lap runs n tasks on one new pool. With collect, no earlier run's garbage is charged to it.
func (r *Runner) lap(ctx context.Context, c Contender, n int, collect bool) (*trial, error) {
	if procs := r.workload.Procs; procs != 0 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
	}
	r.tasks.reset(n)
	t := &trial{tasks: r.tasks, n: n, collect: collect, values: map[string]float64{}}
	done := make(chan error, 1)
	go func() { done <- c.run(t) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err == nil {
		err = cmp.Or(t.err, r.tasks.verify(t.ran))
	}
	if err != nil {
		return nil, fmt.Errorf("%s/%s: %w", r.workload.Name, c.Name, err)
	}
	return t, nil
}
