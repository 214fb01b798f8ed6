package lfqueue

import (
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/ringpool/ringpool/internal/expect"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// origins are first positions: the usual one, and those just short of each place where a
// position could wrap or change its sign.
var origins = []uint64{0, 1<<31 - 3*step, 1<<32 - 3*step, 1<<63 - 3*step, 1<<64 - 3*step}

// newTiny returns a queue whose first ring soon has to grow. A capacity of 0 is unbounded.
func newTiny[T any](capacity int, origin uint64) *Queue[T] {
	if capacity == 0 {
		return newAt[T](unlimited, origin, 1)
	}
	return newAt[T](uint64(capacity)*step, origin, 1)
}

func TestBadCapacityIsRefused(t *testing.T) {
	q, err := New[int](MaxCapacity)
	expect.OK(t, err)
	for _, capacity := range []int{-1, 0, MaxCapacity + 1} {
		_, err := New[int](capacity)
		expect.Mentions(t, err, "capacity "+strconv.Itoa(capacity), strconv.Itoa(MaxCapacity))
		expect.Mentions(t, q.SetCapacity(capacity), "capacity "+strconv.Itoa(capacity))
	}
	expect.Mentions(t, NewUnbounded[int]().SetCapacity(1), "unbounded")
}

func TestCapacityIsExactOnEveryLap(t *testing.T) {
	for _, capacity := range []int{1, 2, 3, 16, 17, 129, 1000} {
		q, err := New[int](capacity)
		expect.OK(t, err)
		for lap := range 5 {
			for i := range capacity {
				expect.Equal(t, "offer", q.Offer(lap+i), OK)
			}
			expect.Equal(t, "offer to a full queue", q.Offer(-1), Full)
			expect.True(t, q.Full() && !q.Idle(), "the queue says that it is full")
			for i := range capacity {
				v, _ := q.Poll()
				expect.Equal(t, "value", v, lap+i)
			}
			_, status := q.Poll()
			expect.Equal(t, "poll of an empty queue", status, Empty)
		}
	}
}

func TestQueueBehavesLikeASlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := model{capacity: rapid.SampledFrom([]int{0, 1, 2, 3, 7, 8, 40}).Draw(t, "capacity")}
		q := newTiny[byte](m.capacity, rapid.SampledFrom(origins).Draw(t, "origin"))
		var offered uint64
		do := func(kind opKind) func(*rapid.T) {
			return func(t *rapid.T) {
				in := op{kind: kind, values: string(rapid.SliceOfN(rapid.Byte(), 1, 20).Draw(t, "values"))}
				if kind == offer || kind == poll {
					in.values = in.values[:1]
				} else if kind == closeQueue && len(in.values) < 12 {
					t.Skip("closing early would leave little to test")
				}
				out := in.applyTo(q)
				legal, next := m.step(in, out)
				expect.True(t, legal, "%+v may answer %+v with %+v", m, in, out)
				offered += uint64(max(len(next.values)-len(m.values), 0))
				m = next
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"Offer": do(offer), "OfferBatch": do(offerBatch), "Poll": do(poll), "PollBatch": do(pollBatch), "Close": do(closeQueue),
			"SetCapacity": func(t *rapid.T) {
				if m.capacity > 0 {
					m.capacity = rapid.IntRange(1, 70).Draw(t, "capacity")
					expect.OK(t, q.SetCapacity(m.capacity))
				}
			},
			"": func(t *rapid.T) {
				n := len(m.values)
				expect.Equal(t, "Len", q.Len(), n)
				expect.Equal(t, "Offered and Polled", [2]uint64{q.Offered(), q.Polled()}, [2]uint64{offered, offered - uint64(n)})
				expect.Equal(t, "Drained", q.Drained(), m.closed && n == 0)
				expect.True(t, !q.Idle() || !m.closed && n == 0, "an idle queue is open and empty")
				expect.True(t, !q.Full() || !m.closed && m.capacity > 0 && n >= m.capacity, "a full queue is open and holds its capacity")
			},
		})
	})
}

func TestEmptyBatchesMoveNothing(t *testing.T) {
	q := newTiny[int](1, 0)
	q.Offer(1)
	offered, offerStatus := q.OfferBatch(nil)
	polled, pollStatus := q.PollBatch(nil)
	expect.Equal(t, "results", fmt.Sprint(offered, offerStatus, polled, pollStatus, q.Len()), "0 OK 0 OK 1")
}

func TestUnboundedQueueOutgrowsItsLargestRingAndLetsOldOnesGo(t *testing.T) {
	const n = 5 * unboundedCells
	q := NewUnbounded[int]()
	first := weak.Make(q.front.Load())
	for i := range n {
		q.Offer(i)
	}
	taken, _ := q.OfferBatch(make([]int, 2*unboundedCells))
	expect.Equal(t, "taken of a huge batch", taken, 2*unboundedCells)
	for i := range n {
		if v, _ := q.Poll(); v != i {
			t.Fatalf("got %d, want %d", v, i)
		}
	}
	expect.Collected(t, "the first ring", first)
	expect.Equal(t, "left", q.Len(), taken)
}

func TestPolledValuesAreCollectable(t *testing.T) {
	q := NewUnbounded[func()]()
	for _, take := range []func(){func() { q.Poll() }, func() { q.PollBatch(make([]func(), 2)) }} {
		use, payload := expect.Tracked()
		q.Offer(use)
		take()
		expect.Collected(t, "the value", payload)
	}
	expect.True(t, q.Idle(), "the queue is idle")
}

func TestBoundedQueueStopsAllocating(t *testing.T) {
	q := newTiny[int](1000, 0)
	lap := func() {
		for q.Offer(1) == OK {
			continue
		}
		for q.Len() > 0 {
			q.Poll()
		}
	}
	lap()
	expect.Equal(t, "allocations in a lap", testing.AllocsPerRun(10, lap), 0)
}

// Values of several words show a cell that is read before it is filled, or refilled before it
// is read. Without the race detector, that tests the release store that publishes stamps.
func TestConcurrentValuesArriveWholeOnceAndInOrder(t *testing.T) {
	const producers, consumers, most = 3, 3, 12_000
	type message [6]int
	for i, capacity := range []int{0, 1, 5, 64, 1000} {
		each := most // a short queue costs a goroutine switch for every few values
		if capacity > 0 {
			each = min(each, 200*capacity)
		}
		q := newTiny[message](capacity, origins[i])
		var seen [producers][most]atomic.Int32
		var producing, consuming sync.WaitGroup
		for p := range producers {
			producing.Go(func() {
				for n := 0; n < each; {
					batch := []message{{p, n, n, n, n, n}, {p, n + 1, n + 1, n + 1, n + 1, n + 1}}
					taken := 0
					if p == 0 && n+2 <= each {
						taken, _ = q.OfferBatch(batch)
					} else if q.Offer(batch[0]) == OK {
						taken = 1
					}
					if n += taken; taken == 0 {
						runtime.Gosched()
					}
				}
			})
		}
		for c := range consumers {
			consuming.Go(func() {
				var next [producers]int
				for buf, status := make([]message, 4), OK; status != Closed; {
					n := 1
					if c == 0 {
						n, status = q.PollBatch(buf)
					} else if buf[0], status = q.Poll(); status != OK {
						n = 0
					}
					for _, m := range buf[:n] {
						p, i := m[0], m[1]
						if m != (message{p, i, i, i, i, i}) || i < next[p] {
							t.Errorf("got %v, when nothing below %d may follow", m, next[p])
						}
						next[p] = i + 1
						seen[p][i].Add(1)
					}
					if n == 0 {
						runtime.Gosched()
					}
				}
			})
		}
		producing.Wait()
		q.Close()
		consuming.Wait()
		for n := range producers * each {
			if times := seen[n/each][n%each].Load(); times != 1 {
				t.Fatalf("at capacity %d, a value arrived %d times", capacity, times)
			}
		}
	}
}
