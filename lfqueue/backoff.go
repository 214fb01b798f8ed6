package lfqueue

import "github.com/ringpool/ringpool/internal/shim"

const (
	watchNanos = 1000 // between a loser's looks at the index, each of which costs the winner a miss
	briskNanos = 100  // a value: about the time that the index takes to go to another core and back
	mostLooks  = 32
	waitNanos  = 50
)

// backoff paces the retries of one operation.
type backoff struct {
	hasLost bool
	waits   uint8
}

// lost follows a race for index that a peer on the same side has won. Most are chance, and a
// prompt retry wins. But peers that come back within a cache line's travel time are quicker
// alone than shared, so the loser stays away, for a bounded time, while they keep that pace.
func (b *backoff) lost(index *shim.Uint64) {
	if !b.hasLost {
		b.hasLost = true
		return
	}
	seen := index.Load()
	for range mostLooks {
		shim.Spin(watchNanos)
		before := seen
		if seen = index.Load(); (seen-before)/step < watchNanos/briskNanos {
			return
		}
	}
}

// wait follows the sight of a cell that a peer has claimed and not yet released. A
// running peer needs nanoseconds; after that it must be suspended, and may need this P.
func (b *backoff) wait() {
	if b.waits++; b.waits < 4 {
		shim.Spin(waitNanos << b.waits)
		return
	}
	b.waits = 4
	shim.Yield()
}
