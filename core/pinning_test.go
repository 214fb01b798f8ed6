package core_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/internal/osthread"
)

func TestPinnedWorkerKeepsItsThreadThroughPanicsAndStartsAfreshAfterGoexit(t *testing.T) {
	var events expect.Log[string]
	var threads []int64
	note := func(event string) {
		if id := osthread.ID(); !slices.Contains(threads, id) {
			threads = append(threads, id)
		}
		events.Add(fmt.Sprint(event, " on ", slices.Index(threads, osthread.ID())))
		runtime.Gosched() // an unlocked goroutine would be free to move
	}
	p, err := core.NewPerWorker(func(int) (func(string), func(), error) {
		note("set-up")
		return func(ending string) { note(ending); endings[ending]() }, func() { note("tear-down") }, nil
	}, core.Single(), core.WithPinnedThreads(), quietly)
	expect.OK(t, errorOf(closedAtEnd(t, p, err).ExecuteBatch(t.Context(), []string{"panic", "return", "Goexit", "return"})))
	expect.OK(t, p.Close())
	expect.List(t, "events", events.All(), "set-up on 0", "panic on 0", "return on 0", "Goexit on 0", "tear-down on 0",
		"set-up on 1", "return on 1", "tear-down on 1")
}

func TestPinnedPoolIsHelpedOnlyOnTheWorkersOwnThread(t *testing.T) {
	inBubbles(t, map[string]int{"queued": 4, "no room": 0}, func(t *testing.T, capacity int) {
		p := newPool(t, core.Single(), core.WithQueue(capacity), core.WithPinnedThreads())
		ranOn := func(ctx context.Context) int64 {
			return core.InvokeAll(ctx, p, func(context.Context) (int64, error) { return osthread.ID(), nil })[0].Value
		}
		var home, helped int64
		fromElsewhere := make(chan int64, 1)
		inTask(t, p, func(ctx context.Context) error {
			home, helped = osthread.ID(), ranOn(ctx)
			go func() { fromElsewhere <- ranOn(ctx) }()
			time.Sleep(time.Second)
			if len(fromElsewhere) > 0 {
				return errors.New("another goroutine helped")
			}
			return nil
		})
		expect.Equal(t, "thread of the helped task", helped, home)
		expect.Equal(t, "thread of the task that had to wait", <-fromElsewhere, home)
	})
}

func TestNestedWorkFinishesOnOnePinnedWorker(t *testing.T) {
	p := newPool(t, core.Single(), core.WithQueue(1), core.WithPinnedThreads())
	inTask(t, p, func(ctx context.Context) error { return errorOf(mergeSort(ctx, p, upTo(200))) })
}

// A pinned helper has no stand-in goroutine, so this is the one Goexit that reaches another task.
func TestGoexitInHelpedWorkOnAPinnedPoolEndsBothTasksButNoWorker(t *testing.T) {
	p := newPool(t, core.Single(), core.WithPinnedThreads(), quietly)
	outer := submit(t.Context(), t, p, func(ctx context.Context) (int, error) {
		core.InvokeAll(ctx, p, func(context.Context) (int, error) { runtime.Goexit(); return 0, nil })
		return 0, nil
	})
	expect.Is(t, errorOf(outer.Get(t.Context())), core.ErrGoexit)
	inTask(t, p, succeed)
}
