package lane

import "github.com/ringpool/ringpool/internal/seam"

// An assistant is a task from outside a lane that waits on it, and lends it its worker. Unlike a
// runner it goes on while the pool is paused, as that task must be able to finish.

// assist runs the awaited task as soon as there is a slot. Running the ones ahead of it instead
// could deadlock, for they may be waiting for something that the assistant holds.
func (l *lane[K]) assist(w seam.Worker, own func(seam.Worker), at address[K]) (retry <-chan struct{}) {
	l.lockBoth()
	if l.running >= l.limit {
		defer l.unlockBoth()
		return l.freed.Listen()
	}
	l.running++
	l.unlockBoth()
	defer func() {
		l.sweep(at)
		l.leave()
	}()
	own(w)
	return nil
}

// sweep drops the jobs that have run out of turn from the head of a level, where they would take
// up room until a runner came. It returns with out locked.
func (l *lane[K]) sweep(at address[K]) {
	l.lockBoth()
	l.sortAll()
	l.in.Unlock()
	order := any(l.order).(*levels) // keys are assisted in order, and leave nothing to sweep
	for q := l.order.find(at); q.size > 0 && q.first.task.Job != nil && q.first.task.Job.Body.Taken(); {
		order.waiting--
		l.backlog.pop(q)
		l.start(q)
	}
}

// assistInOrder runs the next task of the key at an address, which the awaited one cannot pass.
func (l *lane[K]) assistInOrder(w seam.Worker, order *keys[K], at address[K]) (retry <-chan struct{}) {
	l.lockBoth()
	l.sortAll()
	var q *queue[K]
	if order.ready() && l.running < l.limit {
		q = order.nextFor(order.find(at))
	}
	if q == nil {
		defer l.unlockBoth()
		return l.freed.Listen()
	}
	l.running++
	l.in.Unlock()
	task := l.backlog.pop(q)
	l.start(q)
	l.out.Unlock()
	defer func() {
		l.lock(&l.out)
		order.finished(q)
		l.leave()
	}()
	w.Run(task)
	return nil
}
