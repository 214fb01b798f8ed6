package core

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/ringpool/ringpool/lfqueue"
)

// An Option is one setting for [New] or [PoolOf.Reconfigure]. Later options override
// earlier ones.
type Option func(*settings) error

const (
	// Unbounded is the capacity of a queue that is never full.
	Unbounded = math.MaxInt
	// MaxCapacity is the largest capacity of a bounded queue.
	MaxCapacity = lfqueue.MaxCapacity
	// MaxPinnedWorkers is the largest maximum of a pinned pool: half the number of
	// threads at which the runtime ends the process.
	MaxPinnedWorkers = 5000
)

// WithWorkers sets how many workers are kept while idle, and how many there may be at
// most. The default is GOMAXPROCS for both.
func WithWorkers(core, maximum int) Option {
	return func(s *settings) error { s.core, s.max = core, maximum; return nil }
}

// WithQueue sets exactly how many tasks may wait. The default is 1024. With 0 a task is
// handed straight to a worker or not accepted; with [Unbounded] there is no limit.
func WithQueue(capacity int) Option {
	return func(s *settings) error { s.capacity = capacity; return nil }
}

// WithKeepAlive sets how long a worker beyond the core size stays idle before it leaves.
// The default is a minute.
func WithKeepAlive(d time.Duration) Option {
	return func(s *settings) error { s.keepAlive = d; return nil }
}

// WithCoreTimeout lets every worker leave after the keep-alive, down to none.
func WithCoreTimeout(on bool) Option {
	return func(s *settings) error { s.coreTimeout = on; return nil }
}

// WithGrowFirst gives a task to an idle worker, else to a new one up to the maximum, and
// only then to the queue.
func WithGrowFirst(on bool) Option {
	return func(s *settings) error { s.growFirst = on; return nil }
}

// WithPolicy sets what Execute and Submit do when the pool is saturated. The default is [Abort].
func WithPolicy(policy Policy) Option {
	return func(s *settings) error { s.policy = policy; return nil }
}

// Fixed is a preset: n workers.
func Fixed(n int) Option { return WithWorkers(n, n) }

// Single is a preset: one worker, which runs tasks in the order accepted.
func Single() Option { return Fixed(1) }

// Cached is a preset: no queue, and up to maximum workers that leave after an idle minute.
func Cached(maximum int) Option {
	return func(s *settings) error {
		s.core, s.max, s.capacity, s.keepAlive = 0, maximum, 0, time.Minute
		return nil
	}
}

// CPUBound is a preset: GOMAXPROCS+1 workers.
func CPUBound() Option { return Fixed(runtime.GOMAXPROCS(0) + 1) }

// IOBound is a preset: twice GOMAXPROCS workers.
func IOBound() Option { return Fixed(2 * runtime.GOMAXPROCS(0)) }

// WithName names the pool in statistics, logs, pprof labels and thread names. The default
// is "ringpool".
func WithName(name string) Option {
	return fixedOption("WithName", func(f *fixed) error {
		if name == "" || !utf8.ValidString(name) {
			return fmt.Errorf("name %q is empty or not UTF-8", name)
		}
		f.name = name
		return nil
	})
}

// WithPinnedThreads locks each worker to an OS thread of its own, which ends with it.
// With cpus, which needs Linux, each worker also runs on just one of them; idle workers
// move when that keeps the spread even.
func WithPinnedThreads(cpus ...int) Option {
	cpus = slices.Compact(slices.Sorted(slices.Values(cpus)))
	return fixedOption("WithPinnedThreads", func(f *fixed) error { f.pinned, f.cpus = true, cpus; return nil })
}

// WithPolling makes an idle worker spin for up to d before it sleeps, so that it starts
// the next task much sooner. At most GOMAXPROCS-1 workers of a process spin at once.
func WithPolling(d time.Duration) Option {
	return fixedOption("WithPolling", func(f *fixed) error {
		if d < 0 {
			return fmt.Errorf("polling time %v is negative", d)
		}
		f.polling = d
		return nil
	})
}

// WithTiming measures the queue wait and run time of about one task in every, for
// [PoolOf.Timings]. With 1 it measures them all; 256 costs little even for empty tasks.
func WithTiming(every int) Option {
	return fixedOption("WithTiming", func(f *fixed) error {
		if every < 1 {
			return fmt.Errorf("sampling interval %d is below 1", every)
		}
		f.sampleEvery = every
		return nil
	})
}

// WithStallReport calls report, once for each stall, when work has been waiting and no
// task has finished for d. The call comes at most a quarter of d late.
func WithStallReport(d time.Duration, report func(Stall)) Option {
	return handlerOption("WithStallReport", report == nil, func(f *fixed) error {
		if d <= 0 {
			return fmt.Errorf("stall time %v is not positive", d)
		}
		f.stallAfter, f.onStall = d, report
		return nil
	})
}

// WithPanicHandler receives each panic or Goexit in a task, a hook or a worker's set-up,
// on the goroutine where it happened. The default logs it through log/slog.
func WithPanicHandler(handle func(*PanicError)) Option {
	return handlerOption("WithPanicHandler", handle == nil, func(f *fixed) error { f.onPanic = handle; return nil })
}

// WithErrorHandler receives the errors that have no caller to go to: a worker's failed
// set-up, and a periodic task's error. The default logs them through log/slog.
func WithErrorHandler(handle func(error)) Option {
	return handlerOption("WithErrorHandler", handle == nil, func(f *fixed) error { f.onError = handle; return nil })
}

// WithBeforeHook calls hook on the worker before each task. T is the pool's task type.
// For a future or a group's task, this and the other hooks get a function that does nothing.
func WithBeforeHook[T any](hook func(task T)) Option {
	return handlerOption("WithBeforeHook", hook == nil, func(f *fixed) error { f.before = hook; return nil })
}

// WithAfterHook calls hook on the worker after each task, with its error or *[PanicError].
func WithAfterHook[T any](hook func(task T, err error)) Option {
	return handlerOption("WithAfterHook", hook == nil, func(f *fixed) error { f.after = hook; return nil })
}

// WithDiscardHook calls hook for each accepted task that is dropped, on the goroutine that
// drops it. The cause is [ErrDiscarded], possibly wrapped, or why the task was cancelled.
func WithDiscardHook[T any](hook func(task T, cause error)) Option {
	return handlerOption("WithDiscardHook", hook == nil, func(f *fixed) error { f.discard = hook; return nil })
}

// WithTerminatedHook calls hook once, in the state Tidying, before Close and
// AwaitTermination return.
func WithTerminatedHook(hook func()) Option {
	return handlerOption("WithTerminatedHook", hook == nil, func(f *fixed) error { f.onTerminated = hook; return nil })
}

// fixedOption makes an option that Reconfigure refuses.
func fixedOption(name string, set func(*fixed) error) Option {
	return func(s *settings) error {
		if s.fixed == nil {
			return fmt.Errorf("%s cannot change on a running pool", name)
		}
		if err := set(s.fixed); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
}

func handlerOption(name string, isNil bool, set func(*fixed) error) Option {
	if isNil {
		set = func(*fixed) error { return errors.New("the function is nil") }
	}
	return fixedOption(name, set)
}
