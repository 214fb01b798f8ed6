package park

import (
	"iter"
	"math/bits"

	"github.com/ringpool/ringpool/internal/shim"
)

// A table finds parkers by link. It only grows, because a stack may name a parker
// after its worker has left; parkers are reused instead.
type table[V any] struct {
	// chunks[i] is set once, and has an entry for each link from 2^i up to 2^(i+1).
	// An entry is set once, before its link is put on a stack.
	chunks [topBits]shim.Pointer[[]shim.Pointer[Parker[V]]]
	// made is the highest link given out.
	made shim.Uint32
	// spare is a word whose stack holds the parkers that have no owner.
	spare shim.Uint64
}

func locate(l link) (chunk int, offset link) {
	chunk = bits.Len32(l) - 1
	return chunk, l - 1<<chunk
}

func (t *table[V]) at(l link) *Parker[V] {
	chunk, offset := locate(l)
	return (*t.chunks[chunk].Load())[offset].Load()
}

// Join returns a parker for the caller to own, which counts as busy. A parker that has
// left is reused first, with its Value as it was. Join panics beyond [MaxParkers].
func (l *Lot[V]) Join() *Parker[V] {
	for w := word(l.spare.Load()); w.top() != 0; w = word(l.spare.Load()) {
		p := l.at(w.top())
		if l.spare.CompareAndSwap(uint64(w), uint64(w.withTop(p.nextSpare.Load()))) {
			return p
		}
	}
	p := &Parker[V]{lot: l, link: l.made.Add(1), sema: make(chan struct{}, 1)}
	if p.link > link(MaxParkers) {
		panic("park: more than MaxParkers parkers in one lot")
	}
	chunk, offset := locate(p.link)
	if l.chunks[chunk].Load() == nil {
		entries := make([]shim.Pointer[Parker[V]], 1<<chunk)
		l.chunks[chunk].CompareAndSwap(nil, &entries)
	}
	(*l.chunks[chunk].Load())[offset].Store(p)
	return p
}

// Leave gives the parker back for reuse. Its owner must not be parked.
func (p *Parker[V]) Leave() {
	for {
		w := word(p.lot.spare.Load())
		p.nextSpare.Store(w.top())
		if p.lot.spare.CompareAndSwap(uint64(w), uint64(w.withTop(p.link))) {
			return
		}
	}
}

// All yields every parker that Join has returned, those that have left included.
func (l *Lot[V]) All() iter.Seq[*Parker[V]] {
	return func(yield func(*Parker[V]) bool) {
		for i := range l.made.Load() {
			chunk, offset := locate(i + 1)
			entries := l.chunks[chunk].Load()
			if entries == nil {
				continue // its Join has not returned
			}
			if p := (*entries)[offset].Load(); p != nil && !yield(p) {
				return
			}
		}
	}
}
