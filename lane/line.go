package lane

import (
	"container/list"
	"context"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A waiter is a submitter that is waiting for room. Its fields are guarded by the lane's out.
type waiter[K comparable] struct {
	entry[K]
	line     *list.List // where it stands; nil once its task is accepted
	place    *list.Element
	accepted chan struct{}
}

func (w *waiter[K]) join(line *list.List) { w.line, w.place = line, line.PushBack(w) }

func (w *waiter[K]) leave() {
	w.line.Remove(w.place)
	w.line = nil
}

// awaitQuickTasks gives a runner of quick tasks a moment to make room for many more. That keeps
// both at work, where a submitter that parked would not be back until the backlog had run dry.
// It needs both locks, and lets go of them meanwhile.
func (l *lane[K]) awaitQuickTasks() {
	if l.grantCredit(); l.credit < longestStride && l.capacity >= 4*longestStride && l.waiting == 0 && l.streaming() {
		l.unlockBoth()
		shim.Spin(2 * glanceNanos)
		l.lockBoth()
	}
}

// lineFor returns where a task must wait, or nil if there is room for it. Room that comes
// free goes to a waiter before out is unlocked, so nobody can overtake one. It needs
// both locks.
func (l *lane[K]) lineFor(to address[K]) *list.List {
	if l.size() >= l.capacity {
		l.recallAll()
	}
	if l.size() >= l.capacity {
		return &l.line
	}
	if l.mostFor(to.hash) < l.share {
		return nil
	}
	l.sortAll()
	q := l.order.find(to)
	if q == nil || q.size < l.share {
		return nil
	}
	if q.line == nil {
		q.line = list.New()
	}
	return q.line
}

// serve passes on the room that a task of q has left. Those in q's own line come first, as they
// are older than all in the lane's; a waiter whose queue is at its share steps aside into that
// queue's line. It needs both locks.
func (l *lane[K]) serve(q *queue[K]) {
	if !l.host.Running() {
		return
	}
	from := q.line
	if from == nil || from.Len() == 0 {
		from = &l.line
	}
	for from.Len() > 0 {
		w := from.Front().Value.(*waiter[K])
		w.leave()
		if line := l.lineFor(w.to); line != nil {
			w.join(line)
			continue
		}
		l.accept(&w.entry)
		l.waiting--
		shim.Close(w.accepted)
		if from != &l.line {
			l.sortAll() // or q could run dry and be forgotten, with waiters still in its line
		}
		return
	}
}

func (l *lane[K]) await(ctx context.Context, w *waiter[K]) error {
	if shim.Recv3(w.accepted, l.host.Closing(), ctx.Done()) == 0 {
		return nil
	}
	ended := ctx.Err()
	l.lock(&l.out)
	defer l.out.Unlock()
	if w.line == nil {
		return nil // the task was accepted just as its submitter gave up
	}
	w.leave()
	l.waiting--
	if !l.host.Running() {
		return l.refuse(seam.ErrShutdown, seam.Wait)
	}
	return ended
}
