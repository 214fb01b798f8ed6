package lfqueue

import "github.com/ringpool/ringpool/internal/shim"

// Offer appends v. It returns OK, Full or Closed.
func (q *Queue[T]) Offer(v T) Status {
	r := q.back.Load()
	t := r.tail.Load()
	c := r.cell(t)
	// A tail with a flag matches no stamp.
	if c.stamp.Load() != t || t-r.headSeen.Load() >= q.limit.Load() || !r.tail.CompareAndSwap(t, t+step) {
		var status Status
		if r, t, _, status = q.claimBack(1, r.tail.Load() != t); status != OK {
			return status
		}
		c = r.cell(t)
	}
	c.fill(t, v)
	return OK
}

// OfferBatch appends, in one step, as long a prefix of vs as there is room for, and
// returns its length. The status is OK unless vs has values and none was taken.
func (q *Queue[T]) OfferBatch(vs []T) (int, Status) {
	if len(vs) == 0 {
		return 0, OK
	}
	r, t, n, status := q.claimBack(len(vs), false)
	for _, v := range vs[:n] {
		r.cell(t).fill(t, v)
		t += step
	}
	return n, status
}

// fill hands the cell to the consumer of position t. A release store is enough: the
// claim was the fence, and a consumer that finds the tail ahead waits for the stamp.
func (c *cell[T]) fill(t uint64, v T) {
	c.value = v
	shim.StoreReleaseAhead(&c.stamp, t+filled, ahead)
}

// claimBack claims up to want cells for filling: n of them in r, from position t.
func (q *Queue[T]) claimBack(want int, raced bool) (r *ring[T], t uint64, n int, status Status) {
	var pace backoff
	for {
		if raced {
			pace.lost(&q.back.Load().tail)
			raced = false
		}
		r = q.back.Load()
		t = r.tail.Load()
		if t&closed != 0 {
			return nil, 0, 0, Closed
		}
		if t&sealed != 0 {
			q.extend(r, t, 1)
			continue
		}
		if n = q.room(r, t, want); n == 0 {
			return nil, 0, 0, Full
		}
		end := t + uint64(n)*step
		switch {
		case r.stamped(t, 0, n) == n:
			if r.tail.CompareAndSwap(t, end) {
				return r, t, n, OK
			}
			raced = true
		case r.tail.Load() != t:
			raced = true // another producer took the cell
		case int64(end-r.head.Load()) > int64(r.lap()):
			// The queue has room, but this ring has not.
			if r.tail.CompareAndSwap(t, t|sealed) {
				q.extend(r, t, n)
			}
		default:
			pace.wait() // a consumer has claimed the cell and is still reading it
		}
	}
}

// room returns how many of want values fit behind position t. The head is read after
// t was, so an answer of 0 means that the queue was full when t was read.
func (q *Queue[T]) room(r *ring[T], t uint64, want int) int {
	limit := q.limit.Load()
	free := int64(r.headSeen.Load()+limit-t) / step
	if free < int64(want) {
		h := q.head()
		if free = int64(h+limit-t) / step; free <= 0 {
			return 0
		}
		shim.StoreRelease(&r.headSeen, h) // only a hint, so it may be seen late
	}
	return int(min(free, int64(want)))
}
