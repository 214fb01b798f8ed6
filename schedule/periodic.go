package schedule

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/ringpool/ringpool/core"
)

// An Option changes how a periodic task repeats.
type Option func(*plan)

// CatchUp makes [FixedRate] make up the runs it has missed, one after another, instead of
// skipping them.
func CatchUp() Option { return func(p *plan) { p.catchUp = true } }

// ContinueOnError keeps a task repeating after an error or a panic, which is still reported.
func ContinueOnError() Option { return func(p *plan) { p.persist = true } }

// FixedRate runs fn after first, and then every period from that time on, without drift. Runs
// never overlap: those that come due during another, or while it waits, are skipped.
//
// An error goes to the pool's error handler and a panic to its panic handler, and either ends
// the task and settles its handle.
func FixedRate(ctx context.Context, pool *core.Pool, first, period time.Duration, fn func(context.Context) error, opts ...Option) (*Handle[struct{}], error) {
	return repeat(ctx, pool, first, &plan{period: period, fixedRate: true}, fn, opts)
}

// FixedDelay runs fn after first, and then again delay after each run ends. Errors are as for
// [FixedRate].
func FixedDelay(ctx context.Context, pool *core.Pool, first, delay time.Duration, fn func(context.Context) error, opts ...Option) (*Handle[struct{}], error) {
	return repeat(ctx, pool, first, &plan{period: delay}, fn, opts)
}

func repeat(ctx context.Context, pool *core.Pool, first time.Duration, p *plan, fn func(context.Context) error, opts []Option) (*Handle[struct{}], error) {
	if fn == nil {
		return nil, core.ErrNilTask
	}
	if p.period <= 0 {
		return nil, fmt.Errorf("schedule: period %v is not positive", p.period)
	}
	for i, opt := range opts {
		if opt == nil {
			return nil, fmt.Errorf("schedule: option %d of %d is nil", i+1, len(opts))
		}
		opt(p)
	}
	if p.catchUp && !p.fixedRate {
		return nil, errors.New("schedule: CatchUp is for FixedRate; FixedDelay misses no run")
	}
	return start(ctx, pool, first, p, func(ctx context.Context) (struct{}, error) {
		p.ran = true
		err := fn(ctx)
		// A run that only passes on its own cancellation has nothing to report.
		if err != nil && !errors.Is(err, ctx.Err()) {
			pool.Port().Host().Report(fmt.Errorf("schedule: periodic task: %w", err))
		}
		return struct{}{}, err
	})
}

// A plan says when a task runs again.
type plan struct {
	period                      time.Duration
	due                         time.Duration // of the latest run, on the pool's clock
	fixedRate, catchUp, persist bool
	ran                         bool // since it last came due
}

// next returns when the run after the one that was due is, given that it has ended now.
func (p *plan) next(due, now time.Duration) time.Duration {
	if !p.fixedRate {
		return later(now, p.period)
	}
	if due = later(due, p.period); due < now && !p.catchUp {
		return later(now-(now-due-1)%p.period-1, p.period)
	}
	return due
}

// later adds two durations that are not negative, and stops at the largest.
func later(t, d time.Duration) time.Duration { return t + min(d, math.MaxInt64-t) }
