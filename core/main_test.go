package core_test

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errBoom = errors.New("boom")

// quietly keeps expected panics out of the log.
var quietly = core.WithPanicHandler(func(*core.PanicError) {})

// crashes are the ways in which the user's code can fail to return, with the value reported.
var crashes = map[string]struct {
	do    func()
	value error
}{
	"panic":  {func() { panic(errBoom) }, errBoom},
	"Goexit": {runtime.Goexit, core.ErrGoexit},
}

var builtInPolicies = map[string]core.Policy{
	"Abort": core.Abort, "CallerRuns": core.CallerRuns, "Discard": core.Discard,
	"DiscardOldest": core.DiscardOldest, "Block": core.Block,
}

func nothing() {}

func succeed(context.Context) error { return nil }

func returning[T any](v T, err error) func(context.Context) (T, error) {
	return func(context.Context) (T, error) { return v, err }
}

func untilCancelled(ctx context.Context) (int, error) {
	<-ctx.Done()
	return 0, context.Cause(ctx)
}

func endedContext() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func upTo(n int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = i
	}
	return values
}

// inBubbles runs a subtest for each case, in a synctest bubble of its own.
func inBubbles[C any](t *testing.T, cases map[string]C, test func(*testing.T, C)) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, c) }) })
	}
}

func newPool(t *testing.T, opts ...core.Option) *core.Pool {
	t.Helper()
	p, err := core.New(opts...)
	return closedAtEnd(t, p, err)
}

// closedAtEnd closes the pool after the test, and checks that its books then balance.
func closedAtEnd[T any](t *testing.T, p *core.PoolOf[T], err error) *core.PoolOf[T] {
	t.Helper()
	expect.OK(t, err)
	t.Cleanup(func() {
		_ = p.Close() // tests that expect an error call Close themselves
		s := p.Stats()
		expect.True(t, s.Accepted == s.Completed+s.Discarded+s.CallerRan+s.Removed, "the counts add up in %v", s)
		expect.Equal(t, "gauges after Close", [4]int{s.Workers, s.Active, s.Queued, s.Waiting}, [4]int{})
	})
	return p
}

func submit[T any](ctx context.Context, t *testing.T, p *core.Pool, fn func(context.Context) (T, error)) *core.Future[T] {
	t.Helper()
	f, err := core.Submit(ctx, p, fn)
	expect.OK(t, err)
	return f
}

func errorOf[T any](_ T, err error) error { return err }

// atRest reads the statistics once nothing in the bubble can move.
func atRest[T any](p *core.PoolOf[T]) core.Stats {
	synctest.Wait()
	return p.Stats()
}

func expectLoad(t *testing.T, p *core.Pool, workers, active, queued int) {
	t.Helper()
	s := atRest(p)
	expect.Equal(t, "workers, active, queued", [3]int{s.Workers, s.Active, s.Queued}, [3]int{workers, active, queued})
}

// A crowd makes tasks, numbered from 0, that block until they are released or the test ends.
type crowd struct {
	t      *testing.T
	gates  []func()
	starts expect.Log[int]
}

func newCrowd(t *testing.T) *crowd { return &crowd{t: t} }

func (c *crowd) task() func() {
	id := len(c.gates)
	gate, open := context.WithCancel(c.t.Context())
	c.gates = append(c.gates, open)
	return func() {
		c.starts.Add(id)
		<-gate.Done()
	}
}

// occupy submits n tasks, and lets each go as far as it can before the next.
func occupy(t *testing.T, p *core.Pool, n int) *crowd {
	t.Helper()
	c := newCrowd(t)
	c.add(p, n)
	return c
}

func (c *crowd) add(p *core.Pool, n int) {
	c.t.Helper()
	for range n {
		expect.OK(c.t, p.Execute(c.task()))
		synctest.Wait()
	}
}

func (c *crowd) release(ids ...int) {
	for _, id := range ids {
		c.gates[id]()
	}
	synctest.Wait()
}

func (c *crowd) releaseAll() { c.release(upTo(len(c.gates))...) }

func (c *crowd) expectStarted(ids ...int) {
	c.t.Helper()
	synctest.Wait()
	expect.List(c.t, "tasks started", slices.Sorted(slices.Values(c.starts.All())), ids...)
}

// A pending is a call on another goroutine of the bubble.
type pending chan error

func inBackground(f func() error) pending {
	c := make(pending, 1)
	go func() { c <- f() }()
	synctest.Wait()
	return c
}

func (c pending) expectBlocked(t *testing.T) {
	t.Helper()
	synctest.Wait()
	if len(c) > 0 {
		t.Fatalf("the call returned %v, but should be waiting", <-c)
	}
}

func (c pending) expectResult(t *testing.T, want error) {
	t.Helper()
	synctest.Wait()
	expect.True(t, len(c) > 0, "the call has returned")
	expect.Is(t, <-c, want)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// together runs the functions at once and waits for them.
func together(fs ...func()) {
	var wg sync.WaitGroup
	for _, f := range fs {
		wg.Go(f)
	}
	wg.Wait()
}

func setProcs(t *testing.T, n int) {
	old := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

type logLines struct{ expect.Log[string] }

func (l *logLines) Write(line []byte) (int, error) {
	l.Add(string(line))
	return len(line), nil
}

// captureLog collects what the default slog logger is given during the test.
func captureLog(t *testing.T) *logLines {
	lines, old := new(logLines), slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(lines, nil)))
	t.Cleanup(func() { slog.SetDefault(old) })
	return lines
}
