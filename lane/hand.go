package lane

import (
	"slices"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// handSize is the most tasks that a runner takes at once.
const handSize = 32

// A hand is what a runner takes in one visit to the lane: one task or, if a keyed lane's tasks are
// brisk, several. It then runs them without a lock, on cache lines of its own.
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

func (h *hand[K]) add(task seam.Task, from *queue[K]) {
	h.cards[h.size] = card[K]{task, from}
	h.size++
	from.holder = h
	from.held++
}

// deal fills a hand with up to most tasks, and reports whether it found any. It needs out.
func (l *lane[K]) deal(h *hand[K], most int) bool {
	h.size, h.last = 0, 0
	if most = min(most, handSize); !l.serial || !l.lazy() || l.waiting > 0 {
		most = 1
	}
	// Half of the work is left for other runners.
	for picks := (l.order.round() + len(l.batch) - l.cursor + 1) / 2; picks > 0 && h.size < most; picks-- {
		if l.order.ready() {
			for q := l.order.next(); q.size > 0 && h.size < most; {
				h.add(l.backlog.pop(q), q)
			}
			continue
		}
		e := &l.batch[l.cursor]
		if q, free := l.order.bypass(e.to); free || q.holder == h && q.size == 0 {
			h.add(e.task, q)
			l.cursor++
		} else {
			l.sortOne()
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
	l.discard(&h.cards[h.last])
}

// discard empties a card, and frees its key if the hand has no other task of it. It needs out.
func (l *lane[K]) discard(c *card[K]) {
	q := c.from
	*c = card[K]{}
	if q.held--; q.held == 0 {
		q.holder = nil
		l.order.finished(q)
	}
}

// recall leaves a runner only the task that it has begun last. The keys of earlier ones are
// freed, and later ones go back to the front of their queues. It needs out.
func (l *lane[K]) recall(h *hand[K]) {
	h.shown, h.last = false, int(h.claimed.Swap(0))-1
	l.started += uint64(h.last)
	for i := h.size - 1; i > h.last; i-- {
		l.backlog.pushFront(h.cards[i].from, h.cards[i].task)
	}
	for i := range h.size {
		if i != h.last {
			l.discard(&h.cards[i])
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
