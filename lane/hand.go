package lane

import (
	"slices"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// handSize is the most tasks that a runner takes at once.
const handSize = 32

// A hand is what a runner takes in one visit to the lane: one task or, if tasks are brisk, those
// of several keys. It then runs them without a lock, on cache lines of its own.
//
// Only the first has started. The others still count as backlog, and the keys of those that have
// ended still count as running, until the hand is folded. Any of them may turn out slow, so a hand
// of several is shown to the lane, where it is a reason to call another runner, and anyone who
// holds out can recall it.
type hand[K comparable] struct {
	cards [handSize]card[K]
	size  int // written only by the runner, under out
	// claimed is how many cards the runner has begun, while the hand is shown. It rises by the
	// runner's CAS, and recall ends that by making it 0.
	claimed shim.Int32

	// These are guarded by out.
	shown   bool
	last    int    // the card that is running, unless the hand is shown
	dealtAt uint64 // the lane's count of starts
}

type card[K comparable] struct {
	task seam.Task
	from *queue[K]
}

// deal fills a hand with up to most tasks, and reports whether it found any. It needs out.
func (l *lane[K]) deal(h *hand[K], most int) bool {
	h.size, h.last = 0, 0
	if !l.serial || !l.lazy() || l.waiting > 0 {
		most = 1
	} else {
		most = min(most, handSize, (l.order.round()+len(l.batch)-l.cursor+1)/2) // half is for others
	}
	for spilled := 0; h.size < most && (spilled < handSize || h.size == 0); {
		if l.order.ready() {
			q := l.order.next()
			h.cards[h.size] = card[K]{l.backlog.pop(q), q}
			h.size++
		} else if l.cursor == len(l.batch) {
			break
		} else if q := l.order.bypass(l.batch[l.cursor].to); q != nil {
			h.cards[h.size] = card[K]{l.batch[l.cursor].task, q}
			h.size++
			l.cursor++
		} else {
			l.sortOne()
			spilled++
		}
	}
	if h.size > 1 {
		h.claimed.Store(1)
		h.shown, h.dealtAt = true, l.started
		l.hands = append(l.hands, h)
		l.round -= h.size - 1
	}
	return h.size > 0
}

// play runs the hand until it is used up or recalled, and returns how many tasks that was.
func (h *hand[K]) play(w seam.Worker) (played int) {
	for {
		w.Run(h.cards[played].task)
		if played++; played == h.size || w.Interrupted() || !h.claimed.CompareAndSwap(int32(played), int32(played)+1) {
			return played
		}
	}
}

// fold follows play. It needs out.
func (l *lane[K]) fold(h *hand[K]) {
	if h.shown {
		l.recall(h)
		i := slices.Index(l.hands, h)
		l.hands = slices.Delete(l.hands, i, i+1)
	}
	l.order.finished(h.cards[h.last].from)
	h.cards[h.last] = card[K]{}
}

// recall leaves a runner only the task that it has begun last. The keys of earlier ones are
// freed, and later ones go back to the front of their queues. It needs out.
func (l *lane[K]) recall(h *hand[K]) {
	h.shown, h.last = false, int(h.claimed.Swap(0))-1
	l.started += uint64(h.last)
	for i := range h.size {
		if c := &h.cards[i]; i != h.last {
			if i > h.last {
				l.backlog.pushFront(c.from, c.task)
			}
			l.order.finished(c.from)
			*c = card[K]{}
		}
	}
}

// recallAll makes the lane's counts and queues exact, and reports whether any hand was shown.
// It needs out.
func (l *lane[K]) recallAll() bool {
	if len(l.hands) == 0 {
		return false
	}
	for _, h := range l.hands {
		l.recall(h)
	}
	clear(l.hands)
	l.hands = l.hands[:0]
	return true
}

// recallStale recalls the hands if the oldest seems to have met a slow task. It needs out.
func (l *lane[K]) recallStale() {
	if len(l.hands) > 0 && (!l.lazy() || l.started-l.hands[0].dealtAt > 4*handSize*uint64(l.running)) {
		l.recallAll()
	}
}

// begun returns how many tasks have started, including those of shown hands. It needs out.
func (l *lane[K]) begun() uint64 {
	n := l.started
	for _, h := range l.hands {
		n += uint64(h.claimed.Load() - 1)
	}
	return n
}
