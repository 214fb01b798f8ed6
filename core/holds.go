package core

import (
	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// holds lists the holders that are attached, oldest first.
type holds struct {
	// any is true while the list is not empty, and so holds one reference to the pool.
	// It is written under mu, and raised before Attach looks at the state.
	any shim.Bool
	mu  shim.Mutex
	// timetable is set once.
	timetable shim.Pointer[seam.Holder]
	ring      seam.Hold // the list's sentinel, once any has been true
}

func (h *host[T]) Timetable(create func(seam.Host) seam.Holder) seam.Holder {
	if h.holds.timetable.Load() == nil {
		made := create(h)
		h.holds.timetable.CompareAndSwap(nil, &made)
	}
	return *h.holds.timetable.Load()
}

func (h *host[T]) Attach(hold *seam.Hold, owner seam.Holder) error {
	p := h.pool()
	l := &p.holds
	l.mu.Lock()
	if !l.any.Load() {
		if !p.acquire() {
			l.mu.Unlock()
			return ErrShutdown
		}
		l.ring.Prev, l.ring.Next = &l.ring, &l.ring
		l.any.Store(true)
	}
	hold.Owner, hold.Prev, hold.Next = owner, l.ring.Prev, &l.ring
	hold.Prev.Next, l.ring.Prev = hold, hold
	// Shutdown sets the state and then reads the list, so it finds this hold or is seen here.
	if !p.load().running() {
		p.unlinkAndUnlock(hold)
		return ErrShutdown
	}
	l.mu.Unlock()
	return nil
}

func (h *host[T]) Detach(hold *seam.Hold) {
	p := h.pool()
	p.holds.mu.Lock()
	if hold.Next == nil {
		p.holds.mu.Unlock()
		return
	}
	p.unlinkAndUnlock(hold)
}

func (p *PoolOf[T]) unlinkAndUnlock(hold *seam.Hold) {
	l := &p.holds
	hold.Prev.Next, hold.Next.Prev = hold.Next, hold.Prev
	*hold = seam.Hold{}
	if l.ring.Next != &l.ring {
		l.mu.Unlock()
		return
	}
	l.any.Store(false)
	l.mu.Unlock()
	if !p.load().running() {
		p.staff() // workers have stayed for the holders
	}
	p.release()
}

// holders returns the attached holders.
func (p *PoolOf[T]) holders() (owners []seam.Holder) {
	l := &p.holds
	if !l.any.Load() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for hold := l.ring.Next; hold != &l.ring; hold = hold.Next {
		owners = append(owners, hold.Owner)
	}
	return owners
}

// detachOldest detaches the oldest holder and returns it, or nil if there is none.
func (p *PoolOf[T]) detachOldest() seam.Holder {
	l := &p.holds
	l.mu.Lock()
	if !l.any.Load() {
		l.mu.Unlock()
		return nil
	}
	oldest := l.ring.Next
	owner := oldest.Owner
	p.unlinkAndUnlock(oldest)
	return owner
}
