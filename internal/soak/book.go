package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/ringpool/ringpool/core"
)

const (
	mostSubmitters = 8
	bookSize       = 1 << 16
)

// A claim is what the pool has said about a task: the fewest and most times that it may end.
type claim struct{ fewest, most uint8 }

var (
	never  = claim{0, 0}
	once   = claim{1, 1}
	either = claim{0, 1} // a cancellation raced with its start
)

// A book numbers the tasks of one submitter. A task ends when its function is called: by the
// pool, or by the soak when the pool drops it or hands it back.
type book struct {
	used   int
	claims [bookSize]claim
	// ends only rises during a round.
	ends [bookSize]atomic.Uint32
	// tasks are made once, so that the soak's own allocations do not set its pace.
	tasks [bookSize]func()
}

func newBook() *book {
	b := new(book)
	for id := range b.tasks {
		b.tasks[id] = func() { b.ends[id].Add(1) }
	}
	return b
}

func newBooks() (books [mostSubmitters]*book) {
	for i := range books {
		books[i] = newBook()
	}
	return books
}

// take reserves n numbers, whose claims are never, and returns the first.
func (b *book) take(n int) int {
	b.used += n
	return b.used - n
}

// answered notes what a submission returned. It passes on an error that none should return.
func (b *book) answered(id int, err error) error {
	if err == nil {
		b.claims[id] = once
		return nil
	}
	return unless(err, core.ErrSaturated, core.ErrShutdown, context.DeadlineExceeded)
}

// settled notes the outcome of a future or a timer.
func (b *book) settled(id int, err error) error {
	if _, crashed := errors.AsType[*core.PanicError](err); err == nil || crashed {
		b.claims[id] = once
		return nil
	}
	if errors.Is(err, context.Canceled) {
		b.claims[id] = either
		return nil
	}
	return unless(err, core.ErrDiscarded, core.ErrShutdown, core.ErrSaturated)
}

// unless returns err, unless it is one of the expected.
func unless(err error, expected ...error) error {
	if slices.ContainsFunc(expected, func(target error) bool { return errors.Is(err, target) }) {
		return nil
	}
	return err
}

// audit compares every task's end with its claim, and empties the book.
func (b *book) audit() (err error) {
	for id, c := range b.claims[:b.used] {
		if n := b.ends[id].Load(); err == nil && (n < uint32(c.fewest) || n > uint32(c.most)) {
			err = fmt.Errorf("task %d ended %d times, but was promised %d to %d", id, n, c.fewest, c.most)
		}
	}
	clear(b.claims[:b.used])
	clear(b.ends[:b.used])
	b.used = 0
	return err
}

// A gauge counts what is running at once.
type gauge struct {
	limit int32
	// now never exceeds the number of callers between enter and leave, so over is no false alarm.
	now  atomic.Int32
	over atomic.Bool
}

func (g *gauge) enter() {
	if g.now.Add(1) > g.limit {
		g.over.Store(true)
	}
}

func (g *gauge) leave() { g.now.Add(-1) }

func (g *gauge) audit(what string) error {
	if g.over.Load() {
		return fmt.Errorf("more than %d %s ran at once", g.limit, what)
	}
	return nil
}
