package lfqueue

import "github.com/ringpool/ringpool/internal/shim"

// The first pauses of a backoff. Each doubles a few times.
const (
	lostNanos = 300
	waitNanos = 50
)

// backoff paces the retries of one operation.
type backoff struct{ losses, waits uint8 }

// lost follows a race lost to a peer on the same side. Staying off the index for a
// while lets the winner keep its cache line, which is worth more than a prompt retry.
func (b *backoff) lost() {
	shim.Spin(lostNanos << b.losses)
	b.losses = min(b.losses+1, 4)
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
