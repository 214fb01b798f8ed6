// Package park puts idle worker goroutines to sleep and wakes them, without a
// lock and without losing a wake-up. It knows nothing of the work itself.
//
// # The goal
//
// Work must never wait beside a sleeping worker, yet a producer should pay one
// load, not one wake-up, for each piece of work. Waking a worker for every piece
// costs a goroutine switch each time. Waking one only when the queue was empty
// strands work behind a slow task. A shared condition variable takes a lock and
// wakes the coldest worker, so that no worker is ever idle long enough to expire.
//
// # The rules
//
// A worker is busy, searching or parked. One word holds a stack of the parked and a
// count of the searching. This is the scheme of the Go scheduler and of Tokio.
//
//  1. A producer publishes work, then calls [Lot.Wake], which wakes the most recently
//     parked worker only if nobody is searching. The woken worker is searching.
//  2. A worker that finds nothing calls [Parker.Prepare], then looks for work again
//     and calls Wake if there is some, and only then calls [Parker.Sleep].
//  3. A searcher that finds work, or leaves, calls [Lot.EndSearch]. If it was the
//     last, it looks for more work and calls Wake if there is some.
//
// # Why no wake-up is lost
//
// The producer writes the work and then reads the word. The worker writes the word
// and then reads the work. Both writes must be sequentially consistent, as those of
// sync/atomic are, and then at least one side sees the other. If the producer saw a
// searcher and woke nobody, that searcher has yet to write the word, in rule 2 or 3,
// and looks for work after it does. Rule 3 makes wake-ups a chain: each woken worker
// wakes the next for as long as work remains.
//
// # Leaving from the middle of the stack
//
// A worker cannot unlink itself. [Parker.Withdraw] marks its entry as vacant, and
// whoever pops the entry skips it. If the parker is prepared again first, by the same
// worker or its next owner, it takes up its old place, so vacant entries never
// outnumber the parkers.
//
// Each parker sleeps on a channel of capacity 1, so the runtime locks that channel
// inside a wake-up, and the package works under testing/synctest.
package park
