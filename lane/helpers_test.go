package lane_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
)

var background = context.Background()

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// newPool returns a pool that is closed, and must balance its counts, when the test ends.
func newPool(t *testing.T, opts ...core.Option) *core.Pool {
	pool := must(core.New(opts...))
	t.Cleanup(func() {
		if err := pool.Close(); err != nil {
			t.Error(err)
		}
		if s := pool.Stats(); s.Accepted != s.Completed+s.Discarded+s.CallerRan+s.Removed {
			t.Errorf("the counts do not balance: %v", s)
		}
	})
	return pool
}

// A subject is a lane of any form.
type subject struct {
	// at returns executors that are as independent of each other as the form allows.
	at    func(i int) core.Executor
	stats func() lane.Stats
}

// A form makes a lane in which one executor may fill the whole backlog.
type form func(pool *core.Pool, backlog int) subject

const (
	testLimit  = 4
	testLevels = 4
)

var forms = map[string]form{
	"limit": func(pool *core.Pool, backlog int) subject {
		l := must(lane.NewLimit(pool, testLimit, lane.WithBacklog(backlog)))
		return subject{func(int) core.Executor { return l }, l.Stats}
	},
	"keyed": func(pool *core.Pool, backlog int) subject {
		k := must(lane.NewKeyed[int](pool, lane.WithBacklog(backlog), lane.WithShare(backlog)))
		return subject{k.Key, k.Stats}
	},
	"priority": func(pool *core.Pool, backlog int) subject {
		p := must(lane.NewPriority(pool, testLevels, lane.WithBacklog(backlog), lane.WithShare(backlog)))
		return subject{func(i int) core.Executor { return p.Level(i % testLevels) }, p.Stats}
	},
}

// eachForm runs a test in a synctest bubble, once for each form.
func eachForm(t *testing.T, test func(t *testing.T, open form)) {
	for name, open := range forms {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, open) }) })
	}
}

// block submits a task, lets it start if it can, and keeps it running until release is called
// or the test ends.
func block(t *testing.T, ex core.Executor) (release func()) {
	t.Helper()
	gate := make(chan struct{})
	release = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	wantErr(t, ex.Execute(func() { <-gate }), nil)
	synctest.Wait()
	return release
}

// waitInLine starts an ExecuteWait, and returns once it has ended or is waiting.
func waitInLine(ctx context.Context, ex core.Executor, task func()) <-chan error {
	result := make(chan error, 1)
	go func() { result <- ex.ExecuteWait(ctx, task) }()
	synctest.Wait()
	return result
}

// A journal notes which tasks ran, in order.
type journal struct {
	mu  sync.Mutex
	ids []int
}

func (j *journal) task(id int) func() {
	return func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.ids = append(j.ids, id)
	}
}

// read waits until nothing more can happen.
func (j *journal) read() []int {
	synctest.Wait()
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.ids)
}

func (j *journal) want(t *testing.T, ids ...int) {
	t.Helper()
	if got := j.read(); !slices.Equal(got, ids) {
		t.Fatalf("ran %v, want %v", got, ids)
	}
}

// warmUp has a lane's runner get through enough empty tasks to take its shortest ways, and then
// keeps it in a task until release is called. The backlog must hold 400.
func warmUp(t *testing.T, pool *core.Pool, ex core.Executor) (release func()) {
	t.Helper()
	pool.Pause()
	for range 399 {
		wantErr(t, ex.Execute(func() {}), nil)
	}
	release = block(t, ex)
	pool.Resume()
	synctest.Wait()
	return release
}
