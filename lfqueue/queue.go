package lfqueue

import (
	"errors"
	"fmt"

	"github.com/ringpool/ringpool/internal/shim"
)

// MaxCapacity is the largest capacity of a bounded queue. It keeps the count of a
// ring's cells well inside an int on 32-bit targets.
const MaxCapacity = 1 << 28

// unlimited is the limit of an unbounded queue. No backlog reaches it, and it is
// still positive as an int64.
const unlimited = 1 << 62

// Status is the outcome of an operation.
type Status uint8

// The outcomes of offering and polling.
const (
	OK     Status = iota // values were moved
	Full                 // the queue holds its capacity
	Empty                // the queue holds nothing, and is open
	Closed               // to a producer: closed; to a consumer: closed and drained
)

// String returns the name of the status.
func (s Status) String() string { return [...]string{"OK", "Full", "Empty", "Closed"}[s] }

// A Queue holds values in the order offered. Make one with [New] or [NewUnbounded].
// All methods are safe for concurrent use.
type Queue[T any] struct {
	// front and back only move along the chain of rings. Every ring before front
	// is drained and every ring before back is sealed. Either may lag.
	front, back shim.Pointer[ring[T]]
	// limit is the capacity times step, or unlimited for the life of the queue.
	limit shim.Uint64
	// origin is the position of the first value.
	origin uint64
}

// New returns a queue that holds exactly capacity values, from 1 to [MaxCapacity].
func New[T any](capacity int) (*Queue[T], error) {
	if err := checkCapacity(capacity); err != nil {
		return nil, err
	}
	return newAt[T](uint64(capacity)*step, 0, firstCells), nil
}

// NewUnbounded returns a queue that is never full.
func NewUnbounded[T any]() *Queue[T] { return newAt[T](unlimited, 0, firstCells) }

// newAt lets tests start just short of wrap-around, on a ring that must grow at once.
func newAt[T any](limit, origin uint64, cells int) *Queue[T] {
	q := &Queue[T]{origin: origin}
	r := newRing[T](min(cells, mostCells(limit)), origin, origin)
	q.limit.Store(limit)
	q.front.Store(r)
	q.back.Store(r)
	return q
}

func checkCapacity(capacity int) error {
	if capacity < 1 || capacity > MaxCapacity {
		return fmt.Errorf("lfqueue: capacity %d is outside 1 to %d", capacity, MaxCapacity)
	}
	return nil
}

// SetCapacity changes the capacity of a bounded queue. Values beyond a lower
// capacity stay. An offer that overlaps the call may go by either capacity.
func (q *Queue[T]) SetCapacity(capacity int) error {
	if q.limit.Load() == unlimited {
		return errors.New("lfqueue: an unbounded queue has no capacity to set")
	}
	if err := checkCapacity(capacity); err != nil {
		return err
	}
	q.limit.Store(uint64(capacity) * step)
	return nil
}

// Close refuses all later offers. Values already in the queue can still be polled.
// It may be called more than once.
func (q *Queue[T]) Close() {
	for {
		r := q.back.Load()
		switch t := r.tail.Load(); {
		case t&sealed != 0:
			q.extend(r, t, 1)
		case t&closed != 0 || r.tail.CompareAndSwap(t, t|closed):
			return
		}
	}
}

// Len returns the number of values in the queue. Beside other operations it is
// an estimate, but it counts every value that stays for the whole call.
func (q *Queue[T]) Len() int {
	h := q.head()
	return int((q.tail()&^flags - h) / step)
}

// Idle reports true only if the queue was open and empty at some instant of the call. It is
// the cheapest look at a queue, and may report false just after the queue has grown.
func (q *Queue[T]) Idle() bool {
	r := q.front.Load()
	return r.head.Load() == r.tail.Load()
}

// Full reports true only if the queue was open and full at some instant of the call. Like Idle
// it may report false just after the queue has grown.
func (q *Queue[T]) Full() bool {
	t := q.back.Load().tail.Load()
	return t&flags == 0 && int64(t-q.head()) >= int64(q.limit.Load())
}

// Drained reports whether the queue is closed and empty. It then stays so.
func (q *Queue[T]) Drained() bool {
	t := q.tail()
	return t&closed != 0 && t&^flags == q.head()
}

// Offered returns the number of values that have ever entered the queue.
func (q *Queue[T]) Offered() uint64 { return (q.tail()&^flags - q.origin) / step }

// Polled returns the number of values that have ever left the queue.
func (q *Queue[T]) Polled() uint64 { return (q.head() - q.origin) / step }

// head returns the position of the oldest value, as of some instant of the call.
func (q *Queue[T]) head() uint64 {
	for r := q.front.Load(); ; {
		h := r.head.Load()
		if r = r.next.Load(); r == nil || h != r.start {
			return h
		}
	}
}

// tail returns the tail word of the last ring, as of some instant of the call.
func (q *Queue[T]) tail() uint64 {
	for r := q.back.Load(); ; {
		t := r.tail.Load()
		if t&sealed == 0 {
			return t
		}
		if r = r.next.Load(); r == nil {
			return t
		}
	}
}

// This instance makes atomics inline in the user's; see package shim.
var _ = NewUnbounded[struct{}]
