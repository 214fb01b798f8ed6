package lfqueue

import "github.com/ringpool/ringpool/internal/shim"

// Goroutines that work on one cache line at the same time are several times slower than either
// alone. So an operation that finds a brisk peer in its way stays away for some microseconds.
const (
	watchNanos = 1000 // between looks at the peer's index, each of which costs the peer a miss
	briskNanos = 100  // a value: about the time that a cache line takes to another core and back

	rivalLooks = 32 // the most for a peer on the same side
	gapLooks   = 6  // the most for a peer on the other side
	gapCells   = 256
	gapRest    = 32 // chances to pass up after watching a peer that was not brisk

	waitNanos = 50
)

// stayAway spins while index moves briskly, for at most looks watches, and reports whether it did.
func stayAway(index *shim.Uint64, looks int) (brisk bool) {
	if shim.Procs() == 1 {
		return false
	}
	seen := index.Load()
	for range looks {
		shim.Spin(watchNanos)
		before := seen
		if seen = index.Load(); (seen-before)/step < watchNanos/briskNanos {
			break
		}
		brisk = true
	}
	return brisk
}

// backoff paces the retries of one operation.
type backoff struct {
	hasLost bool
	waits   uint8
}

// lost follows a race for index that a peer on the same side has won. One loss is mostly chance,
// and a prompt retry wins.
func (b *backoff) lost(index *shim.Uint64) {
	if b.hasLost {
		stayAway(index, rivalLooks)
	}
	b.hasLost = true
}

// wait follows the sight of a cell that a peer has claimed and not yet released. A
// running peer needs nanoseconds; after that it must be suspended, and may need this P.
func (b *backoff) wait() {
	if b.waits < 3 && shim.Procs() > 1 {
		b.waits++
		shim.Spin(waitNanos << b.waits)
		return
	}
	shim.Yield()
}

// A lookout is one side's view of the other's index, which spares it that cache line. Both
// fields are hints, so release stores and lost updates do no harm.
type lookout struct {
	// seen is a position that the other side has reached.
	seen shim.Uint64
	// rest is how many chances to keep a gap are still to be passed up.
	rest shim.Uint64
}

// update notes that the other side is at position, which leaves this one the given number of
// cells. If this side is catching up with a brisk peer, it first lets the peer draw ahead.
func (l *lookout) update(index *shim.Uint64, position uint64, cells int64, ringCells int) {
	moved := position - l.seen.Load()
	if moved == 0 {
		return
	}
	shim.StoreRelease(&l.seen, position)
	if moved < 4*step || cells >= gapCells || ringCells < 2*gapCells {
		return
	}
	if rest := l.rest.Load(); rest > 0 {
		shim.StoreRelease(&l.rest, rest-1)
	} else if !stayAway(index, gapLooks) {
		shim.StoreRelease(&l.rest, gapRest)
	}
}
