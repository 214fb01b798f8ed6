package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/schedule"
)

const (
	// mostPerStep is the most tasks that one step of a submitter makes.
	mostPerStep = 256
	levels      = 3
)

// A submitter loads a round's pool from one goroutine, and writes down what it is promised.
type submitter struct {
	*round
	*book
	index int
	rng   *rand.Rand
	// inKey is the last task that ran under this submitter's key. Only the lane's order guards it.
	inKey int
}

func (s *submitter) run() {
	steps := []func(n int){s.execute, s.executeWait, s.executeWait, s.batch, s.batch, s.impatient}
	if s.mixed {
		steps = append(steps, s.futures, s.group, s.nested, s.timers, s.periodic, s.lanes, s.lanes)
	}
	for !s.over.Load() && s.used+mostPerStep <= bookSize {
		oneOf(s.rng, steps...)(oneOf(s.rng, 1, 4, 30, mostPerStep))
	}
}

// each submits n plain tasks one by one.
func (s *submitter) each(n int, send func(task func()) error) {
	for range n {
		id := s.take(1)
		s.note(s.answered(id, send(s.tasks[id])))
	}
}

func (s *submitter) execute(n int) { s.each(n, s.pool.Execute) }

func (s *submitter) executeWait(n int) {
	s.each(n, func(task func()) error { return s.pool.ExecuteWait(context.Background(), task) })
}

func (s *submitter) impatient(n int) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(s.rng.IntN(100))*time.Microsecond)
	defer cancel()
	s.each(n, func(task func()) error { return s.pool.ExecuteWait(ctx, task) })
}

func (s *submitter) batch(n int) {
	first := s.take(n)
	accepted, err := s.pool.ExecuteBatch(context.Background(), s.tasks[first:first+n])
	s.note(unless(err, core.ErrShutdown))
	for id := range accepted {
		s.claims[first+id] = once
	}
}

// job is a task in the form that futures and timers take. Its value is its number.
func (s *submitter) job(id int) func(context.Context) (int, error) {
	return func(context.Context) (int, error) { s.handle(s.tasks[id]); return id, nil }
}

// A promise is a future or a timer's handle.
type promise interface {
	Get(context.Context) (int, error)
	Cancel() bool
}

// await makes n promises, cancels some and waits for all.
func (s *submitter) await(n int, start func(id int) (promise, error)) {
	promises := map[int]promise{}
	for range n {
		id := s.take(1)
		p, err := start(id)
		if err != nil {
			s.note(s.answered(id, err))
			continue
		}
		if promises[id] = p; s.rng.IntN(8) == 0 {
			p.Cancel()
		}
	}
	for id, p := range promises {
		value, err := p.Get(context.Background())
		if s.note(s.settled(id, err)); err == nil && value != id {
			s.note(fmt.Errorf("task %d gave the value of task %d", id, value))
		}
	}
}

func (s *submitter) anyExecutor() core.Executor {
	return oneOf[core.Executor](s.rng, s.pool, s.pool, s.pool, s.limit, s.keyed.Key(-1), s.priority.Level(s.rng.IntN(levels)))
}

func (s *submitter) futures(n int) {
	ex := s.anyExecutor()
	s.await(n, func(id int) (promise, error) { return core.Submit(context.Background(), ex, s.job(id)) })
}

func (s *submitter) timers(n int) {
	s.await(n, func(id int) (promise, error) {
		return schedule.After(context.Background(), s.pool, time.Duration(s.rng.IntN(50_000)), s.job(id))
	})
}

// periodic runs a task until it has used n numbers. Only the rule that runs never overlap guards next.
func (s *submitter) periodic(n int) {
	n = min(n, 4)
	first := s.take(n)
	next := first
	h, err := schedule.FixedRate(context.Background(), s.pool, 0, time.Microsecond, func(context.Context) error {
		if next == first+n {
			return errOnPurpose
		}
		s.claims[next] = once
		next++
		s.handle(s.tasks[next-1])
		return nil
	}, schedule.CatchUp())
	if err == nil {
		_, err = h.Get(context.Background())
	}
	s.note(unless(err, errOnPurpose, core.ErrGoexit, core.ErrShutdown, core.ErrDiscarded))
}

func (s *submitter) group(n int) { s.runGroup(context.Background(), s.anyExecutor(), s.take(n), n) }

func (s *submitter) runGroup(ctx context.Context, ex core.Executor, first, n int) {
	g := core.NewGroup(ctx, ex)
	for id := first; id < first+n; id++ {
		g.Go(ctx, func(context.Context) error { s.handle(s.tasks[id]); return nil })
	}
	err := g.Wait()
	s.note(unless(err, errOnPurpose, core.ErrGoexit, core.ErrShutdown, core.ErrDiscarded, context.Canceled))
	for id := first; id < first+n; id++ {
		// What had not run when Wait returned must never run.
		if s.claims[id] = once; err != nil && s.ends[id].Load() == 0 {
			s.claims[id] = never
		}
	}
}

// nested waits for a task that waits for a group.
func (s *submitter) nested(n int) {
	first, ctx, ex := s.take(n), context.Background(), s.anyExecutor()
	err := core.InvokeAll(ctx, s.pool, func(ctx context.Context) (int, error) { s.runGroup(ctx, ex, first, n); return 0, nil })[0].Err
	s.note(unless(err, core.ErrShutdown, core.ErrDiscarded))
}

func (s *submitter) lanes(n int) {
	ctx, level := context.Background(), s.rng.IntN(levels)
	s.each(n, oneOf(s.rng,
		func(task func()) error {
			return s.limit.ExecuteWait(ctx, func() { s.limited.enter(); defer s.limited.leave(); task() })
		},
		func(task func()) error {
			serial := s.used
			return s.keyed.ExecuteWait(ctx, s.index, func() {
				if serial <= s.inKey {
					s.note(fmt.Errorf("task %d of a key ran after task %d", serial, s.inKey))
				}
				s.inKey = serial
				task()
			})
		},
		func(task func()) error { return s.priority.Execute(level, task) }))
}
