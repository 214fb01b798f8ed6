package core

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/pprof"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/internal/osthread"
	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
	"github.com/ringpool/ringpool/lfqueue"
	"github.com/ringpool/ringpool/park"
)

// A Pool is a pool whose tasks are functions. It is an [Executor].
type Pool = PoolOf[func()]

// A PoolOf runs tasks of type T on a changing set of worker goroutines. Make one with
// [New], [NewOf] or [NewPerWorker]. All methods are safe for concurrent use.
type PoolOf[T any] struct {
	// ctl is a ctl, and changes only by CAS. Its count includes workers that are starting,
	// and not those that are tearing down.
	ctl shim.Uint32
	// config is never nil. It is replaced whole, under reconfiguring.
	config shim.Pointer[config]
	// queue is closed by shutdown. With hand-off nothing is ever offered to it.
	queue      *lfqueue.Queue[item[T]]
	isFunc     bool // tasks can be nil
	callsTasks bool // T is func(), and handle only calls it
	hooked     bool // there is a before or an after hook
	handOff    bool // the capacity is 0
	procs      int  // GOMAXPROCS, when the pool was made
	timing     *timing
	stall      *stallWatch
	seats      *cpuSeats
	quieter    seam.Event // the pool may have gone idle

	fixed
	handle  func(T)
	setup   func(id int) (func(T), func(), error)
	before  func(T)
	after   func(T, error)
	discard func(T, error)
	born    time.Time
	labels  context.Context

	kicker kicker
	lot    park.Lot[slot[T]]
	line   line[T]
	side   side[T]
	_      cpu.CacheLinePad

	holds         holds
	counts        counts
	life          lifecycle
	retry         setupRetry
	reconfiguring shim.Mutex
}

// New returns a running pool of functions. It starts no goroutine until it has a task.
func New(opts ...Option) (*Pool, error) {
	return open(&Pool{handle: func(task func()) { task() }, callsTasks: true}, opts)
}

// NewOf returns a running pool that calls handle for each task, which saves a closure a task.
func NewOf[T any](handle func(T), opts ...Option) (*PoolOf[T], error) {
	return open(&PoolOf[T]{handle: handle}, opts)
}

// NewPerWorker returns a running pool in which each worker has state of its own. A worker
// calls setup when it starts, handle for each task, and teardown, which may be nil, when
// it ends, all on its one goroutine. No two workers have the same id from the start of
// set-up to the end of tear-down. Ids are small and reused, but can reach beyond max.
//
// On a pool of functions, futures, groups and work that a waiting task runs itself do not pass
// through handle.
//
// A failed set-up goes to the error handler and costs no task. It is retried, with
// back-off from 1 ms to 1 s, while tasks wait. After Shutdown, if there is no worker and
// one more try fails, the waiting tasks are discarded and Close returns the cause.
func NewPerWorker[T any](setup func(id int) (handle func(T), teardown func(), err error), opts ...Option) (*PoolOf[T], error) {
	return open(&PoolOf[T]{setup: setup}, opts)
}

func open[T any](p *PoolOf[T], opts []Option) (*PoolOf[T], error) {
	if err := p.configure(opts); err != nil {
		return nil, fmt.Errorf("ringpool: %w", err)
	}
	p.isFunc = reflect.TypeFor[T]().Kind() == reflect.Func
	p.hooked = p.before != nil || p.after != nil
	p.born = shim.Now()
	p.labels = pprof.WithLabels(context.Background(), pprof.Labels("pool", p.name))
	p.life.init()
	if p.sampleEvery > 0 {
		p.timing = newTiming(p.sampleEvery)
	}
	if p.onStall != nil {
		p.stall = &stallWatch{}
	}
	if len(p.cpus) > 0 {
		p.seats = newCPUSeats(len(p.cpus))
	}
	return p, nil
}

func (p *PoolOf[T]) configure(opts []Option) (err error) {
	if p.handle == nil && p.setup == nil {
		return errors.New("the handler or set-up function is nil")
	}
	p.name = "ringpool"
	p.procs = shim.Procs()
	s := settings{core: p.procs, max: p.procs, capacity: 1024, keepAlive: time.Minute, policy: Abort, fixed: &p.fixed}
	if err := s.apply(opts); err != nil {
		return err
	}
	err = errors.Join(p.check(&s),
		typed(&p.before, p.fixed.before, "WithBeforeHook"),
		typed(&p.after, p.fixed.after, "WithAfterHook"),
		typed(&p.discard, p.fixed.discard, "WithDiscardHook"))
	if err != nil {
		return err
	}
	if len(p.cpus) > 0 {
		if err := osthread.CheckCPUs(p.cpus); err != nil {
			return fmt.Errorf("WithPinnedThreads: %w", err)
		}
	}
	p.config.Store(newConfig(s, false))
	p.handOff = s.capacity == 0
	if s.capacity == Unbounded {
		p.queue = lfqueue.NewUnbounded[item[T]]()
		return nil
	}
	p.queue, err = lfqueue.New[item[T]](max(s.capacity, 1))
	return err
}

// check tests the settings that Reconfigure may change against the rest of the pool.
func (p *PoolOf[T]) check(s *settings) error {
	if err := s.check(p.pinned, p.setup != nil); err != nil {
		return err
	}
	if _, builtIn := s.policy.(builtInPolicy); builtIn {
		return nil
	}
	var own func(T) error
	if err := typed(&own, s.policy.function(), "WithPolicy"); err != nil {
		return err
	}
	if own == nil {
		return errors.New("PolicyFunc: the function is nil")
	}
	return nil
}

// typed stores an option's function, if there is one, as the type that this pool needs.
func typed[F any](to *F, given any, option string) error {
	f, ok := given.(F)
	if !ok && given != nil {
		return fmt.Errorf("%s: got a %T, but this pool's tasks need a %T", option, given, f)
	}
	*to = f
	return nil
}

// now is the pool's monotonic clock.
func (p *PoolOf[T]) now() time.Duration { return shim.Since(p.born) }
