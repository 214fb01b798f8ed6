package lfqueue

import (
	"math/bits"

	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/internal/shim"
)

// Positions rise by step and may wrap, so they are compared only by difference.
// That leaves two low bits for flags in a tail word and for filled in a stamp.
const (
	step = 4

	sealed = 1 // the ring takes no more values; the next ring does
	closed = 2 // the queue takes no more values
	flags  = sealed | closed

	filled = 1
)

const (
	firstCells = 16 // keeps a short-lived queue cheap
	growth     = 8  // reaches the usual capacities in two or three rings
	// unboundedCells bounds what an unbounded queue keeps after a burst.
	unboundedCells = 1 << 16
	// ahead is how far each side prefetches. A locked instruction waits for earlier
	// stores, so without it every cache line that the other side had last stalls the next claim.
	ahead = 16 * step
)

type cell[T any] struct {
	// stamp is p while the cell is free for position p, and p+filled while it holds
	// that position's value. Whoever claims p owns value until it stores the next stamp.
	stamp shim.Uint64
	value T
}

// A ring holds the positions from start up to the one at which it is sealed.
type ring[T any] struct {
	cells []cell[T] // a power of two of them
	start uint64
	// next is set once, after the ring is sealed.
	next shim.Pointer[ring[T]]

	_ cpu.CacheLinePad
	// tail is the next position to offer at, with flags. Once a flag is set it never changes.
	tail shim.Uint64
	// consumers has seen the queue's head. If it is stale it only understates the room.
	consumers lookout

	_ cpu.CacheLinePad
	// head is the next position to poll. It never passes tail.
	head shim.Uint64
	// producers has seen this ring's tail. It decides nothing but prefetching and pace.
	producers lookout
	_         cpu.CacheLinePad
}

func newRing[T any](cells int, start, headSeen uint64) *ring[T] {
	r := &ring[T]{cells: make([]cell[T], cells), start: start}
	for i := range uint64(cells) {
		shim.Init(&r.cell(start+i*step).stamp, start+i*step)
	}
	shim.Init(&r.tail, start)
	shim.Init(&r.head, start)
	shim.Init(&r.consumers.seen, headSeen)
	shim.Init(&r.producers.seen, start)
	return r
}

func (r *ring[T]) cell(position uint64) *cell[T] {
	return &r.cells[position/step&uint64(len(r.cells)-1)]
}

// lap is the distance between two positions that share a cell.
func (r *ring[T]) lap() uint64 { return uint64(len(r.cells)) * step }

// stamped counts the cells, from position on and up to n, whose stamps are their
// position plus mark.
func (r *ring[T]) stamped(position, mark uint64, n int) int {
	for i := range n {
		if r.cell(position).stamp.Load() != position+mark {
			return i
		}
		position += step
	}
	return n
}

// extend moves back past r, which is sealed at t, first linking a ring of at least
// need cells unless a peer has linked one. Anyone may finish what the sealer began.
func (q *Queue[T]) extend(r *ring[T], t uint64, need int) {
	if r.next.Load() == nil {
		cells := mostCells(q.limit.Load())
		if len(r.cells) < cells/growth {
			cells = len(r.cells) * growth
		}
		r.next.CompareAndSwap(nil, newRing[T](max(cells, powerOfTwo(need)), t&^flags, r.consumers.seen.Load()))
	}
	q.back.CompareAndSwap(r, r.next.Load())
}

// mostCells is the size at which rings stop growing.
func mostCells(limit uint64) int {
	if limit == unlimited {
		return unboundedCells
	}
	return powerOfTwo(int(limit / step))
}

// powerOfTwo rounds n, which is positive, up to a power of two.
func powerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }
