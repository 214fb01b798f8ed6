//go:build explore

package explore_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/internal/shim"
)

const keepAlive = time.Minute // the default

var (
	background = context.Background()
	errPlanted = errors.New("planted")
)

// A scene is a pool and a record of what was asked of it, from which it checks the promise, the
// limit on running tasks, that nothing sleeps beside work, termination and Stats.
type scene struct {
	pool  *core.Pool
	ex    core.Executor // where tasks go: the pool, or a lane on it
	limit int           // on tasks running at once
	// nested says that tasks run on helpers or submitters too, which Active does not count.
	nested bool
	// uncounted says that the script submits work of which the scene has no record.
	uncounted bool
	// understaffed says that set-ups may fail, so that work may wait with too few workers.
	understaffed bool

	running  shim.Int32 // its steps also order the writes to started
	tasks    []*task
	started  []*task
	gate     chan struct{}
	opened   bool
	actors   int // that have not returned
	dropped  int // calls of the discard hook
	panics   int
	atClose  int         // len(started) when Close returned, or -1
	identify func(*task) // unless nil, a task's function calls this instead of running
}

// A task is one submission.
type task struct {
	accepted, refused   bool
	runs, ends          int
	returned, discarded int
	// outcome, for a future, returns how it has settled.
	outcome func() error
	got     *error // what Get has returned
}

// check explores a script on a new pool, which it then shuts down.
func check(t *testing.T, bound int, script func(*scene), opts ...core.Option) {
	t.Helper()
	checkOn(t, bound, func() constructor { return core.New }, script, opts...)
}

// A constructor is core.New, or something like it.
type constructor = func(...core.Option) (*core.Pool, error)

// checkOn is check with a constructor that is made afresh for each run.
func checkOn(t *testing.T, bound int, maker func() constructor, script func(*scene), opts ...core.Option) {
	t.Helper()
	explore.Check(t, bound, func() {
		s := &scene{gate: make(chan struct{}), atClose: -1}
		newPool := maker()
		explore.Unexplored(func() {
			pool, err := newPool(slices.Concat(s.hooks(), opts)...)
			explore.Require(err == nil, "New: %v", err)
			s.pool, s.ex, s.limit = pool, pool, pool.Stats().Max
			explore.Watch(pool.Context())
		})
		script(s)
		s.end()
	})
}

func (s *scene) hooks() []core.Option {
	planted := func(err error) { explore.Require(errors.Is(err, errPlanted), "the pool reported: %v", err) }
	return []core.Option{
		core.WithErrorHandler(planted),
		core.WithPanicHandler(func(e *core.PanicError) {
			if s.panics++; !errors.Is(e, core.ErrGoexit) {
				explore.Require(errors.Is(e, errPlanted), "%v\n%s", e, e.Stack)
			}
		}),
		core.WithDiscardHook(func(f func(), _ error) {
			s.dropped++
			s.lookUp(f, func(t *task) { t.discarded++ })
		}),
	}
}

// lookUp calls found with the task whose function f is, if it is a plain task's.
func (s *scene) lookUp(f func(), found func(*task)) {
	s.identify = found
	f()
	s.identify = nil
}

// newTask returns a record, and a function that fills it in around body, which may be nil.
func (s *scene) newTask(body func()) (*task, func()) {
	t := new(task)
	s.tasks = append(s.tasks, t)
	return t, func() {
		if s.identify != nil {
			s.identify(t)
			return
		}
		n := int(s.running.Add(1))
		explore.Require(n <= s.limit, "%d tasks are running, above the limit of %d", n, s.limit)
		t.runs++
		s.started = append(s.started, t)
		defer func() { s.running.Add(-1); t.ends++ }()
		if body != nil {
			body()
		}
	}
}

// submitted notes what a submission returned, which must be nil or one of the allowed errors.
func (t *task) submitted(err error, allowed []error) *task {
	t.accepted, t.refused = err == nil, err != nil
	explore.Require(err == nil || isAny(err, allowed...), "a submission returned: %v", err)
	return t
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func (s *scene) execute(body func(), allowed ...error) *task {
	t, f := s.newTask(body)
	return t.submitted(s.ex.Execute(f), allowed)
}

func (s *scene) executeWait(ctx context.Context, body func(), allowed ...error) *task {
	t, f := s.newTask(body)
	return t.submitted(s.ex.ExecuteWait(ctx, f), allowed)
}

// block is the body of a task that runs until open.
func (s *scene) block() { shim.Recv(s.gate) }

func (s *scene) open() {
	if !s.opened {
		s.opened = true
		shim.Close(s.gate)
	}
}

func (s *scene) shutdownNow() {
	for _, f := range s.pool.ShutdownNow() {
		s.lookUp(f, func(t *task) { t.returned++ })
	}
}

func (s *scene) close() {
	err := s.pool.Close()
	explore.Require(err == nil || s.understaffed, "Close: %v", err)
	explore.Require(s.running.Load() == 0, "Close returned while a task was running")
	s.atClose = len(s.started)
}

func (s *scene) reconfigure(opts ...core.Option) {
	err := s.pool.Reconfigure(opts...)
	explore.Require(err == nil, "Reconfigure: %v", err)
}

// given sets the scene under one fixed schedule, and lets the pool come to rest.
func (s *scene) given(f func()) { explore.Unexplored(func() { f(); explore.Rest() }) }

// warm leaves the core workers parked.
func (s *scene) warm() { s.given(func() { s.pool.Prestart() }) }

// fill leaves n more tasks running or queued, each of which blocks.
func (s *scene) fill(n int) {
	for range n {
		s.given(func() { s.execute(s.block) })
	}
}

// race runs each actor on a goroutine of its own, and checks the pool once all is at rest.
func (s *scene) race(actors ...func()) core.Stats {
	s.start(actors...)
	return s.rest()
}

func (s *scene) start(actors ...func()) {
	for _, actor := range actors {
		s.actors++
		explore.Go(func() { actor(); s.actors-- })
	}
}

// eachQueue explores a script on both paths of a submission: with a tiny queue it looks for a
// parked worker first, and with the default it goes straight to the queue.
func eachQueue(t *testing.T, bound int, script func(*scene), opts ...core.Option) {
	t.Run("tiny queue", func(t *testing.T) { check(t, bound, script, append(opts, core.WithQueue(4))...) })
	t.Run("default queue", func(t *testing.T) { check(t, bound, script, opts...) })
}

// eachShutdown explores a script against both ways of shutting down.
func eachShutdown(t *testing.T, bound int, script func(s *scene, shutdown func()), opts ...core.Option) {
	t.Run("Shutdown", func(t *testing.T) {
		check(t, bound, func(s *scene) { script(s, s.close) }, opts...)
	})
	t.Run("ShutdownNow", func(t *testing.T) {
		check(t, bound, func(s *scene) { script(s, func() { s.shutdownNow(); s.close() }) }, opts...)
	})
}
