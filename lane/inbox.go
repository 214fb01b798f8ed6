package lane

import "slices"

// A task is accepted into the inbox, collected with all that is there into the batch, sorted from
// the batch into its queue, and dealt from that, unless it can bypass an empty queue. Each step
// keeps the order.

// spreads is how many ways unsorted tasks are counted, by the low bits of their address.
const spreads = 16

// A spread counts tasks by address, roughly.
type spread [spreads]int32

// wipeEvery is how many entries of the batch are forgotten at once by a runner that goes straight
// through it. Writing to each would pull its cache line away from the submitter a second time.
const wipeEvery = 16

// accept puts a task in the inbox. It needs in.
func (l *lane[K]) accept(e *entry[K]) {
	if len(l.inbox) == 0 {
		l.stocked.Store(true)
	}
	if len(l.inbox) == cap(l.inbox) {
		l.inbox = slices.Grow(l.inbox, len(l.inbox)) // append's smaller steps would copy far more
	}
	l.inbox = append(l.inbox, *e)
	l.accepted++
	l.credit--
	l.sent[e.to.hash%spreads]++
	l.callRunner()
}

// size returns how many tasks wait, counting all but the first of each shown hand. It needs
// both locks.
func (l *lane[K]) size() int { return int(l.accepted - l.started) }

// grantCredit counts the room that is surely left, whichever queue the next tasks are for. It
// needs both locks.
func (l *lane[K]) grantCredit() {
	l.credit = l.capacity - l.size()
	if l.backlog.measured {
		for i := range uint64(spreads) {
			l.credit = min(l.credit, l.share-l.mostFor(i))
		}
	}
}

// mostFor bounds from above how many tasks wait at an address with this hash. It needs both locks.
func (l *lane[K]) mostFor(hash uint64) int {
	i := hash % spreads
	inHand := handSize * min(len(l.hands), 1)
	return inHand + l.backlog.longest() + int(l.sent[i]) + min(int(l.collected[i]), len(l.batch)-l.cursor)
}

// collect makes the inbox the batch, which must be all sorted. It needs both locks.
func (l *lane[K]) collect() {
	l.tidy()
	l.inbox, l.batch, l.cursor, l.wiped = l.batch[:0], l.inbox, 0, 0
	l.collected, l.sent = l.sent, spread{}
	l.stocked.Store(false)
	l.grantCredit()
}

// sortOne moves the oldest task of the batch to its queue. It needs out.
func (l *lane[K]) sortOne() {
	e := &l.batch[l.cursor]
	l.cursor++
	l.backlog.push(l.order.expect(e.to), e.task)
}

// wipe lets go of what the batch has passed on. It needs out.
func (l *lane[K]) wipe() {
	if l.wiped < l.cursor {
		clear(l.batch[l.wiped:l.cursor])
		l.wiped = l.cursor
	}
}

// tidy is wipe, but also lets go of a large batch that is used up. It needs out.
func (l *lane[K]) tidy() {
	if l.wipe(); l.cursor == len(l.batch) && cap(l.batch) > 4*spares {
		l.batch, l.cursor, l.wiped = nil, 0, 0
	}
}

func (l *lane[K]) sortBatch() {
	for l.cursor < len(l.batch) {
		l.sortOne()
	}
}

// sortAll leaves every waiting task in its queue. It needs both locks.
func (l *lane[K]) sortAll() {
	l.recallAll()
	l.sortBatch()
	l.collect()
	l.sortBatch()
}

// sortUntilReady sorts no more of the batch than it takes to find a task that can start, and
// reports whether there is one. It needs out.
func (l *lane[K]) sortUntilReady() bool {
	for !l.order.ready() {
		if l.cursor == len(l.batch) {
			return false
		}
		l.sortOne()
	}
	return true
}

// refill comes before each deal, and reports whether there may be a task for it. It needs out.
//
// Newer tasks are let into the queues once a round, so that those already there cannot shut them
// out. In a lazy lane that is one task and not all: the queues then drain, after which most tasks
// go from the batch straight to a hand.
func (l *lane[K]) refill() bool {
	l.recallStale()
	if l.round--; l.round > 0 && l.order.ready() {
		return true
	}
	if !l.lazy() {
		l.sortBatch()
		l.renewBatch()
		l.sortBatch()
		l.round = l.order.round()
		return l.order.ready()
	}
	if l.renewBatch(); !l.order.ready() {
		return l.cursor < len(l.batch)
	}
	if l.cursor < len(l.batch) {
		l.sortOne()
	}
	l.round = 2 * l.order.round()
	return true
}

// renewBatch collects the inbox if the batch is used up. It needs out.
func (l *lane[K]) renewBatch() {
	if l.cursor == len(l.batch) && l.stocked.Load() {
		l.lock(&l.in)
		l.collect()
		l.in.Unlock()
	}
}
