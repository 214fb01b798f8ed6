package park

import (
	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/internal/shim"
)

// A Lot is where one set of workers parks. Each parker carries a V for the lot's
// user. The zero Lot is ready for use, and its methods are safe for concurrent use.
type Lot[V any] struct {
	_ cpu.CacheLinePad
	// idle is a word. Its stack holds, or a popper has just removed, every parker that
	// is waiting or vacant. Each searcher it counts will look for work after leaving the count.
	idle shim.Uint64
	_    cpu.CacheLinePad

	table[V]
}

func (l *Lot[V]) load() word { return word(l.idle.Load()) }

func (l *Lot[V]) swap(from, to word) bool { return l.idle.CompareAndSwap(uint64(from), uint64(to)) }

// Wake makes sure that a worker is searching, by waking one if none is. It reports
// false if no worker is searching or parked.
func (l *Lot[V]) Wake() bool {
	// The search is counted in the step that pops, before the worker is known to be
	// there, so that producers in the meantime wake nobody else.
	for owed := oneSearcher; ; {
		w := l.load()
		switch {
		case owed != 0 && w.searching():
			return true
		case w.top() == 0:
			// Giving the count back in the step that sees an empty stack needs no second
			// look for work: whoever parks after this looks for itself.
			if owed != 0 || l.swap(w, w-oneSearcher) {
				return false
			}
		default:
			if p := l.pop(w, owed); p != nil {
				if p.take(woken) {
					shim.Signal(p.sema)
					return true
				}
				owed = 0
			}
		}
	}
}

// NeedsWake reports false if Wake would wake nobody. Unlike Wake it is inlined, for a
// producer's steady path.
func (l *Lot[V]) NeedsWake() bool { return word(l.idle.Load())&(searcherMask|topMask)-1 < topMask }

// Claim reserves the most recently parked worker, or returns nil if none is parked.
// The caller may write the parker's Value, and must then call [Parker.Hand].
func (l *Lot[V]) Claim() *Parker[V] {
	for w := l.load(); w.top() != 0; w = l.load() {
		if p := l.pop(w, 0); p != nil && p.take(claimed) {
			return p
		}
	}
	return nil
}

// pop removes the top of w and adds delta, or returns nil if the word is no longer w.
func (l *Lot[V]) pop(w, delta word) *Parker[V] {
	p := l.at(w.top())
	if !l.swap(w, w.withTop(link(p.below.Load()))+delta) {
		return nil
	}
	return p
}

// BeginSearch counts one more searcher: the caller, or a worker it is about to start.
// It yields while the count is at its limit of 4,095.
func (l *Lot[V]) BeginSearch() {
	for {
		if w := l.load(); w&searcherMask == searcherMask {
			shim.Yield()
		} else if l.swap(w, w+oneSearcher) {
			return
		}
	}
}

// EndSearch counts one searcher fewer and reports whether it was the last. If so, the
// caller must look for work and call Wake if there is some.
func (l *Lot[V]) EndSearch() (last bool) {
	return !word(l.idle.Add(^uint64(oneSearcher - 1))).searching()
}

// Searchers returns the number of workers that are searching.
func (l *Lot[V]) Searchers() int { return l.load().searchers() }

// Idle reports whether a worker may be searching or parked. False is exact: at one
// instant none was either. After true, a Claim or Wake clears what is only vacant.
func (l *Lot[V]) Idle() bool { return l.load()&(searcherMask|topMask) != 0 }

// This instance makes atomics inline in the user's; see package shim.
var _ = (*Lot[struct{}]).Join
