package core_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

// A trial is one submission to the real pool, beside the model's view of it.
type trial struct {
	modelTask
	answered      pending
	gave          error
	future        *core.Future[int]
	open, abandon func() // let the task finish; give up waiting for room, if that is possible
	begun, ended  atomic.Int32
}

// A machine applies random operations to a pool and to the model.
type machine struct {
	model
	pool    *core.Pool
	trials  []*trial
	dropped atomic.Uint64
	// In two cases the number of idle workers depends on timing, so the model takes the pool's.
	most int  // after this operation, up to so many workers may have been started
	aged bool // some worker may have been idle for longer than the keep-alive
}

var modelPolicies = []core.Policy{
	core.Abort, core.Block, core.Discard, core.CallerRuns,
	core.PolicyFunc(func(task func()) error { task(); return nil }), core.DiscardOldest,
}

// drawSettings changes some of next's settings, or all, and returns options that set the same.
func drawSettings(t *rapid.T, next *model, all bool) []core.Option {
	change := func(what string) bool { return all || rapid.Bool().Draw(t, "change "+what) }
	if change("workers") {
		next.Max = rapid.IntRange(1, 4).Draw(t, "max")
		next.Core = rapid.IntRange(0, next.Max).Draw(t, "core")
		next.growFirst, next.coreTimeout = rapid.Bool().Draw(t, "grow-first"), rapid.Bool().Draw(t, "core timeout")
	}
	if next.Capacity == core.Unbounded && !next.growFirst {
		next.Core = next.Max
	} else if next.Capacity > 0 && next.Capacity != core.Unbounded && change("capacity") {
		next.Capacity = rapid.SampledFrom([]int{1, 2, 3, 9}).Draw(t, "capacity")
	}
	if change("policy") {
		next.policy = modelPolicies[rapid.IntRange(0, len(modelPolicies)-2+min(next.Capacity, 1)).Draw(t, "policy")]
	}
	return []core.Option{
		core.WithWorkers(next.Core, next.Max), core.WithQueue(next.Capacity), core.WithPolicy(next.policy),
		core.WithGrowFirst(next.growFirst), core.WithCoreTimeout(next.coreTimeout),
		core.WithKeepAlive(time.Duration(rapid.IntRange(1, 2).Draw(t, "hours to keep alive")) * time.Hour),
	}
}

func (m *machine) send(t *rapid.T) {
	how := rapid.SampledFrom([]string{"Execute", "ExecuteWait", "Submit"}).Draw(t, "how")
	ending := rapid.SampledFrom([]string{"return", "return", "panic", "Goexit"}).Draw(t, "ending")
	k := &trial{modelTask: modelTask{future: how == "Submit", crashes: ending != "return"}}
	m.trials = append(m.trials, k)
	m.submit(&k.modelTask, how == "ExecuteWait")
	gate, open := context.WithCancel(context.Background())
	ctx, abandon := context.WithCancel(context.Background())
	if k.open, k.abandon = open, abandon; how == "Execute" {
		k.abandon = nil
	}
	if k.fate == ran {
		open() // it is to run on the submitter
		ending = "return"
	}
	task := func() {
		k.begun.Add(1)
		<-gate.Done()
		k.ended.Add(1)
		endings[ending]()
	}
	k.answered = inBackground(func() (err error) {
		switch how {
		case "Execute":
			return m.pool.Execute(task)
		case "ExecuteWait":
			return m.pool.ExecuteWait(ctx, task)
		}
		k.future, err = core.Submit(ctx, m.pool, func(context.Context) (int, error) { task(); return 0, nil })
		return err
	})
}

// pick draws one of the trials that qualify, or skips the operation.
func (m *machine) pick(t *rapid.T, qualifies func(*trial) bool) *trial {
	var ids []int
	for id, k := range m.trials {
		if qualifies(k) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		t.Skip("no such task")
	}
	return m.trials[rapid.SampledFrom(ids).Draw(t, "task")]
}

// become moves the model to settings that may give queued work more workers.
func (m *machine) become(t *rapid.T, next model) {
	if next.canStartQueued() {
		if len(next.line) > 0 {
			t.Skip("waiters may get the new workers ahead of the queue, or not")
		}
		m.most = next.eager() // a worker started for a task may find that another took it
	}
	m.model = next
}

func (m *machine) operations() map[string]func(*rapid.T) {
	finish := func(t *rapid.T) {
		k := m.pick(t, func(k *trial) bool { return k.fate == running })
		m.finish(&k.modelTask)
		k.open()
	}
	return map[string]func(*rapid.T){
		"": m.compare, "submit": m.send, "submit 2": m.send, "submit 3": m.send, "finish": finish, "finish 2": finish,
		"give up": func(t *rapid.T) {
			k := m.pick(t, func(k *trial) bool { return k.fate == waiting && k.abandon != nil })
			m.giveUp(&k.modelTask)
			k.abandon()
		},
		"cancel": func(t *rapid.T) {
			k := m.pick(t, func(k *trial) bool { return k.future != nil })
			expect.Equal(t, "Cancel", k.future.Cancel(), !k.settled)
			k.cancelled = true
			k.settle(context.Canceled)
		},
		"reconfigure": func(t *rapid.T) {
			next := m.model
			opts := drawSettings(t, &next, false)
			m.become(t, next)
			expect.OK(t, m.pool.Reconfigure(opts...))
		},
		"pause or resume": func(t *rapid.T) {
			next := m.model
			next.Paused = !m.Paused && m.State == core.Running
			if m.become(t, next); m.Paused {
				m.pool.Pause()
			} else {
				m.pool.Resume()
			}
		},
		"hours pass": func(t *rapid.T) {
			m.Workers, m.aged = min(m.Workers, max(m.floor(), m.Active)), false
			time.Sleep(3 * time.Hour)
			m.compare(t)
			m.aged = m.hasIdle()
		},
		"shut down": m.stop,
	}
}

func (m *machine) stop(t *rapid.T) {
	if len(m.trials) < 8 {
		t.Skip("shutting down early would leave little to test")
	}
	if rapid.Bool().Draw(t, "gently") {
		m.most = m.eager()
		m.shutDown(core.ShuttingDown)
		m.pool.Shutdown()
		return
	}
	plain := slices.DeleteFunc(slices.Clone(m.queue), func(k *modelTask) bool { return k.future })
	m.shutDown(core.Stopping)
	expect.Equal(t, "tasks returned", len(m.pool.ShutdownNow()), len(plain))
}

func (m *machine) compare(t *rapid.T) {
	m.rest()
	time.Sleep(2 * time.Millisecond) // for waiters that are woken in batches
	got := atRest(m.pool)
	fewest := m.Workers
	if m.aged {
		fewest = min(m.Workers, max(m.floor(), m.Active))
	}
	if fewest <= got.Workers && got.Workers <= max(m.Workers, m.most) {
		m.Workers = got.Workers
	}
	if got.LargestWorkers <= m.most {
		m.LargestWorkers = max(m.LargestWorkers, got.LargestWorkers)
	}
	m.most, m.aged = 0, m.aged && m.hasIdle()
	expect.Equal(t, "stats", got, m.Stats)
	expect.Equal(t, "calls of the discard hook", m.dropped.Load(), m.Discarded)
	expect.Equal(t, "idle", m.pool.AwaitIdle(endedContext()) == nil, m.Active+m.Queued == 0)
	for id, k := range m.trials {
		k.compare(t, fmt.Sprintf("task %d, which should be %s: ", id, k.fate))
	}
}

func (k *trial) compare(t *rapid.T, name string) {
	if len(k.answered) > 0 {
		k.gave, k.answered = <-k.answered, nil
	}
	expect.Equal(t, name+"waiting", k.answered != nil, k.fate == waiting)
	expect.Equal(t, name+"answer", k.gave, k.answer)
	expect.Equal(t, name+"begun and ended", [2]int32{k.begun.Load(), k.ended.Load()}, map[fate][2]int32{running: {1, 0}, ran: {1, 1}}[k.fate])
	if k.future == nil {
		return
	}
	expect.Equal(t, name+"settled", isClosed(k.future.Done()), k.settled)
	if k.settled {
		_, err := k.future.Get(endedContext())
		if _, crashed := errors.AsType[*core.PanicError](err); crashed {
			err = errBoom
		}
		expect.Equal(t, name+"outcome", err, k.outcome)
	}
}

func TestPoolFollowsTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := new(machine)
			m.Name, m.Capacity = "ringpool", rapid.SampledFrom([]int{1, 1, 0, core.Unbounded}).Draw(t, "kind of queue")
			var err error
			m.pool, err = core.New(append(drawSettings(t, &m.model, true), quietly,
				core.WithDiscardHook(func(func(), error) { m.dropped.Add(1) }))...)
			expect.OK(t, err)
			defer func() {
				m.pool.ShutdownNow()
				for _, k := range m.trials {
					k.open()
				}
				expect.OK(t, m.pool.Close())
			}()
			t.Repeat(m.operations())
		})
	})
}
