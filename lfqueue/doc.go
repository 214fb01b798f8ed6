// Package lfqueue is a first-in, first-out queue for many producers and many
// consumers, bounded or unbounded, that takes no lock and never parks.
//
// # Guarantees
//
// Offer, Poll, their batch forms and Close are linearizable. Full means that the
// queue held its exact capacity, and Empty that it held nothing, at some instant
// of the call. An Offer happens before the Poll that returns its value. The queue
// keeps no reference to a value it has returned.
//
// # Progress
//
// An operation claims its cells with one compare-and-swap and then fills or
// empties them, which takes a few instructions. A goroutine suspended anywhere
// else delays nobody, even in the middle of growing or closing the queue. One
// suspended between claim and release delays only the operations that need its
// cells: Poll, once the unfilled cell is the oldest, and Offer, once the ring has
// come round to the unemptied cell. They yield until it resumes, because any
// other answer would be false. So the queue is not lock-free in the strict sense;
// a ring of indices with a free list, after Nikolaev's NCQ, is, but it needs six locked
// instructions a value in place of two and makes the pool at least 30% slower.
//
// An operation that finds a very fast peer on its cache line may spin for up to some tens of
// microseconds before it tries again. It never does so at GOMAXPROCS 1.
//
// # Design
//
// Each ring is Dmitry Vyukov's bounded MPMC queue, in which a stamp on every cell
// says whose turn it is. Rings start small. A ring that runs out of cells is
// sealed and a larger one is linked behind it, as in Morrison and Afek's LCRQ, so
// memory follows the largest backlog and a bounded queue soon stops allocating.
package lfqueue
