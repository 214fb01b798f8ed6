package lane

import "github.com/ringpool/ringpool/internal/seam"

// Drive implements seam.Runner. It runs tasks until none can start or the worker is needed.
func (l *lane[K]) Drive(w seam.Worker) {
	l.lock(&l.out)
	l.standBy(w)
	l.lock(&l.in)
	l.called.Store(false)
	l.running++
	l.in.Unlock()
	l.round = 0

	var current *queue[K]
	defer func() { l.leave(current) }()
	turn := turn{began: l.host.Now(), pace: l.pace}
	turn.left = turn.stride()
	// Interrupted is asked after refill, so no task submitted after a Pause can start.
	for (l.refill() || l.linger()) && l.running <= l.limit && !w.Interrupted() {
		current = l.order.next()
		stay := l.stream(current, w, &turn)
		l.order.finished(current)
		if current = nil; !stay {
			return
		}
	}
}

// stream runs q's first task and all that can follow it, and reports whether the turn goes on.
// It needs out, which it lets go of during each task and so does not hold after a Goexit.
func (l *lane[K]) stream(q *queue[K], w seam.Worker, turn *turn) bool {
	for task, ok := l.start(q), true; ok; task, ok = l.follow(q, w) {
		mine, wanted := l.started, false
		l.out.Unlock()
		l.freed.Fire() // the runner's last task may have held up the key of an assistant
		w.Run(task)
		if turn.left--; turn.left == 0 {
			turn.look(l.host.Now())
			wanted = w.Wanted()
		}
		l.lock(&l.out)
		if turn.left == 0 {
			if turn.left = turn.stride(); l.pace != turn.pace {
				l.pace = turn.pace // seldom, since every runner reads it for every task
			}
		}
		if wanted || l.started != mine && l.running > 1 && l.quick() {
			return false
		}
	}
	return true
}

// assist is seam.Gate's Assist, for a task that is waiting on the queue at an address. Unlike
// a runner it goes on while the pool is paused, as that task must be able to finish.
func (l *lane[K]) assist(w seam.Worker, at address[K]) (retry <-chan struct{}) {
	l.lockBoth()
	l.sortAll()
	var q *queue[K]
	if l.order.ready() && l.running < l.limit {
		q = l.order.nextFor(l.order.find(at))
	}
	if q == nil {
		defer l.unlockBoth()
		return l.freed.Listen()
	}
	l.running++
	l.in.Unlock()
	task := l.start(q)
	l.out.Unlock()
	defer l.leave(q)
	w.Run(task)
	return nil
}

// start takes q's first task, and sees to whatever that leaves to be done. It needs out.
func (l *lane[K]) start(q *queue[K]) seam.Task {
	task := l.backlog.pop(q)
	l.started++
	if l.waiting > 0 || l.uncalled() {
		l.lock(&l.in)
		l.serve(q)
		l.offerSlot()
		l.in.Unlock()
	}
	l.wipe()
	return task
}

// leave gives up a slot, also during a Goexit. The caller has either just run a task of q,
// or passes nil and holds out.
func (l *lane[K]) leave(q *queue[K]) {
	if q != nil {
		l.lock(&l.out)
		l.order.finished(q)
	}
	l.lock(&l.in)
	l.running--
	l.settle()
	l.unlockBoth()
}
