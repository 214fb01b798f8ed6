package lfqueue

import "github.com/ringpool/ringpool/internal/shim"

// Poll removes the oldest value. It returns OK, Empty or Closed.
func (q *Queue[T]) Poll() (v T, status Status) {
	r := q.front.Load()
	h := r.head.Load()
	c := r.cell(h)
	if c.stamp.Load() == h+filled {
		next := h + ahead
		if int64(r.producers.seen.Load()-next) <= 0 {
			t := r.tail.Load() &^ flags
			r.producers.update(&r.tail, t, int64(t-h)/step, len(r.cells))
			next = h // the cell ahead may be a producer's
		}
		if r.head.CompareAndSwap(h, h+step) {
			return c.empty(h+r.lap(), r.cell(next)), OK
		}
	} else if r.tail.Load() == h {
		return v, Empty
	}
	return q.pollSlow(r.head.Load() != h)
}

func (q *Queue[T]) pollSlow(raced bool) (v T, status Status) {
	r, h, _, status := q.claimFront(1, raced)
	if status == OK {
		v = r.cell(h).empty(h+r.lap(), r.cell(h))
	}
	return v, status
}

// PollBatch removes, in one step, some of the oldest values into dst, and returns how
// many. It may leave values that would have fitted, but takes at least one unless the
// status is Empty or Closed or dst has no room.
func (q *Queue[T]) PollBatch(dst []T) (int, Status) {
	if len(dst) == 0 {
		return 0, OK
	}
	r, h, n, status := q.claimFront(len(dst), false)
	for i := range dst[:n] {
		dst[i] = r.cell(h).empty(h+r.lap(), r.cell(h))
		h += step
	}
	return n, status
}

// empty hands the cell to the producer of position next. A release store is enough: the
// claim was the fence, and a producer that finds the head ahead waits for the stamp.
func (c *cell[T]) empty(next uint64, soon *cell[T]) (v T) {
	v, c.value = c.value, v
	shim.StoreReleaseAhead(&c.stamp, next, &soon.stamp)
	return v
}

// claimFront claims up to want cells for emptying: n of them in r, from position h.
func (q *Queue[T]) claimFront(want int, raced bool) (r *ring[T], h uint64, n int, status Status) {
	var pace backoff
	for {
		if raced {
			pace.lost(&q.front.Load().head)
			raced = false
		}
		r = q.front.Load()
		h = r.head.Load()
		if n = r.stamped(h, filled, want); n > 0 {
			if r.head.CompareAndSwap(h, h+uint64(n)*step) {
				return r, h, n, OK
			}
			raced = true
			continue
		}
		// The stamp cannot tell an empty queue from a producer that has claimed the
		// cell and not yet filled it. The tail can.
		switch t := r.tail.Load(); {
		case t == h:
			return nil, 0, 0, Empty
		case t == h|closed:
			return nil, 0, 0, Closed
		case t == h|sealed:
			next := r.next.Load()
			if next == nil {
				return nil, 0, 0, Empty // nothing can be offered until it is linked
			}
			q.front.CompareAndSwap(r, next)
		case r.head.Load() != h:
			raced = true // another consumer took the cell
		default:
			pace.wait()
		}
	}
}
