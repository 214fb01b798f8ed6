package lfqueue

import "github.com/ringpool/ringpool/internal/shim"

// Offer appends v. It returns OK, Full or Closed.
func (q *Queue[T]) Offer(v T) Status {
	r := q.back.Load()
	t := r.tail.Load()
	next := t + ahead
	if next-r.consumers.seen.Load() >= q.limit.Load() && t&flags == 0 {
		if room := q.room(r, t); room == 0 {
			return Full
		} else if room <= ahead/step {
			next = t // the cell ahead may be a consumer's
		}
	}
	// A tail with a flag matches no stamp.
	if c := r.cell(t); c.stamp.Load() == t {
		if r.tail.CompareAndSwap(t, t+step) {
			c.fill(t, v, r.cell(next))
			return OK
		}
	}
	return q.offerSlow(v, r.tail.Load() != t)
}

func (q *Queue[T]) offerSlow(v T, raced bool) Status {
	r, t, _, status := q.claimBack(1, raced)
	if status == OK {
		r.cell(t).fill(t, v, r.cell(t))
	}
	return status
}

// OfferBatch appends a prefix of vs in one step, and returns its length. It takes all that fit,
// except that it may miss room which a poll makes during the call. The status is OK unless vs
// has values and none was taken.
func (q *Queue[T]) OfferBatch(vs []T) (int, Status) {
	if len(vs) == 0 {
		return 0, OK
	}
	r, t, n, status := q.claimBack(len(vs), false)
	for i, v := range vs[:n] {
		r.cell(t).fill(t, v, r.cell(t+min(ahead, uint64(n-i)*step)))
		t += step
	}
	return n, status
}

// fill hands the cell to the consumer of position t. A release store is enough: the
// claim was the fence, and a consumer that finds the tail ahead waits for the stamp.
func (c *cell[T]) fill(t uint64, v T, soon *cell[T]) {
	c.value = v
	shim.StoreReleaseAhead(&c.stamp, t+filled, &soon.stamp)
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
		room := int64(r.consumers.seen.Load()+q.limit.Load()-t) / step
		if room < int64(want) {
			if room = q.room(r, t); room == 0 {
				return nil, 0, 0, Full
			}
		}
		n = int(min(room, int64(want)))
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

// room returns how many values fit behind position t. The head is read after t was, so an
// answer of 0 means that the queue was full when t was read.
func (q *Queue[T]) room(r *ring[T], t uint64) int64 {
	h := q.head()
	room := int64(h+q.limit.Load()-t) / step
	if room <= 0 {
		return 0
	}
	r.consumers.update(&r.head, h, room, len(r.cells))
	return room
}
