package core

import (
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A side holds work that must reach a worker without being admitted: what timers and
// lanes feed the pool, and accepted tasks that a worker had to give back. It stays open
// while the pool is shutting down, and holds one reference to the pool unless it is empty.
type side[T any] struct {
	// due is 0 if the side is empty, or else one more than its first entry's turn.
	// It is written under mu, before the writer looks for a worker.
	due shim.Uint64
	_   cpu.CacheLinePad

	mu shim.Mutex
	// size counts all entries, and returned those given back. Both are written under mu.
	size, returned shim.Int32
	entries        []entry[T] // from head on, in order of turn
	head           int
	evicted        bool
}

type entry[T any] struct {
	item   item[T]
	runner seam.Runner // instead of an item
	// turn is how many tasks must have left the queue first, so that nothing overtakes it.
	turn     uint64
	returned bool
}

// keptEntries bounds the memory that an empty side keeps.
const keptEntries = 256

// feed adds an entry, unless the side has been evicted. The caller holds a reference.
func (p *PoolOf[T]) feed(e entry[T]) bool {
	s := &p.side
	s.mu.Lock()
	if s.evicted || s.size.Load() == 0 && !p.acquire() {
		s.mu.Unlock()
		return false
	}
	if e.returned {
		s.entries = slices.Insert(s.entries, s.head+int(s.returned.Add(1))-1, e)
	} else {
		if e.runner != nil {
			p.counts.scheduled.Add(1)
		} else {
			p.counts.direct.Add(1)
		}
		e.turn = p.queue.Offered()
		s.entries = append(s.entries, e)
	}
	s.due.Store(s.entries[s.head].turn + 1) // first, or a worker would see work that it cannot take
	s.size.Add(1)
	s.mu.Unlock()
	p.staff()
	return true
}

// giveBack puts an accepted item ahead of the queue.
func (p *PoolOf[T]) giveBack(it item[T]) bool { return p.feed(entry[T]{item: it, returned: true}) }

func (p *PoolOf[T]) sideIsDue() bool {
	due := p.side.due.Load()
	return due != 0 && due-1 <= p.queue.Polled()
}

// takeSide removes the first entry, if its turn has come.
func (p *PoolOf[T]) takeSide() (e entry[T], ok bool) {
	s := &p.side
	if !p.sideIsDue() {
		return e, false
	}
	s.mu.Lock()
	// Another worker may have taken the entry that was due.
	if !p.sideIsDue() {
		s.mu.Unlock()
		return e, false
	}
	e, s.entries[s.head] = s.entries[s.head], entry[T]{}
	if e.returned {
		s.returned.Add(-1)
	}
	if s.head++; s.head > len(s.entries)/2 {
		s.entries, s.head = slices.Delete(s.entries, 0, s.head), 0
	}
	emptied := s.size.Add(-1) == 0
	if emptied {
		s.due.Store(0)
		if cap(s.entries) > keptEntries {
			s.entries = nil
		}
	} else {
		s.due.Store(s.entries[s.head].turn + 1)
	}
	s.mu.Unlock()
	if emptied {
		p.release()
	}
	return e, true
}

// evictSide closes the side and returns its items. The caller holds a reference.
func (p *PoolOf[T]) evictSide() (items []item[T]) {
	s := &p.side
	s.mu.Lock()
	entries := s.entries[s.head:]
	s.entries, s.head, s.evicted = nil, 0, true
	s.size.Store(0)
	s.returned.Store(0)
	s.due.Store(0)
	s.mu.Unlock()
	for _, e := range entries {
		if e.runner != nil {
			p.counts.driven.Add(1)
		} else {
			items = append(items, e.item)
		}
	}
	if len(entries) > 0 {
		p.release()
	}
	return items
}

// backlog is the amount of work that is waiting for a worker.
func (p *PoolOf[T]) backlog() int { return int(p.side.size.Load()) + p.queue.Len() }
