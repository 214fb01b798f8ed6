package lane

import (
	"time"

	"github.com/ringpool/ringpool/internal/seam"
)

// Drive implements seam.Runner. It runs tasks until none can start or the worker is needed.
func (l *lane[K]) Drive(w seam.Worker) {
	turn := turn{began: l.host.Now(), stride: 1, left: 1}
	l.lockBoth()
	l.called.Store(false)
	l.running++
	batch := l.takeInbox()
	l.in.Unlock()
	l.sort(batch)

	var current *queue[K]
	defer func() { l.leave(current) }()
	// Interrupted is asked after collecting, so no task submitted after a Pause can start.
	for l.order.ready() && l.running <= l.limit && !w.Interrupted() {
		current = l.order.next()
		w.Run(l.start(current))
		if turn.left--; turn.left == 0 && turn.over(l.host.Now(), w) {
			return
		}
		l.out.Lock()
		l.order.finished(current)
		current = nil
		if l.round--; l.round <= 0 || !l.order.ready() {
			l.in.Lock()
			batch := l.takeInbox()
			l.in.Unlock()
			l.sort(batch)
		}
	}
}

// assist is seam.Gate's Assist, for a task that is waiting on the queue at an address. Unlike
// a runner it goes on while the pool is paused, as that task must be able to finish.
func (l *lane[K]) assist(w seam.Worker, at address[K]) (retry <-chan struct{}) {
	l.lockBoth()
	l.sort(l.takeInbox())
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
	defer l.leave(q)
	w.Run(l.start(q))
	return nil
}

// start takes q's first task, sees to whatever that leaves to be done, and unlocks out.
func (l *lane[K]) start(q *queue[K]) seam.Task {
	task := l.backlog.pop(q)
	if l.waiting > 0 {
		l.serve(q)
	}
	if l.running < l.limit && !l.called.Load() && l.order.ready() {
		l.in.Lock()
		l.callRunner()
		l.in.Unlock()
	}
	l.out.Unlock()
	l.freed.Fire() // the runner's last task may have held up the key of an assistant
	return task
}

// leave gives up a slot, also during a Goexit. The caller has either just run a task of q,
// or passes nil and holds out.
func (l *lane[K]) leave(q *queue[K]) {
	if q != nil {
		l.out.Lock()
		l.order.finished(q)
	}
	l.in.Lock()
	l.running--
	l.settle()
	l.unlockBoth()
}

const (
	// timeSlice is how long a runner may keep a worker that others want. Handing one back and
	// getting another costs about a hundredth of that.
	timeSlice = 20 * time.Microsecond
	// longestStride is the most tasks between two looks at the clock, which costs as much as
	// an empty task does.
	longestStride = 64
)

// A turn is a runner's account of its time on a worker.
type turn struct {
	began        time.Duration
	stride, left int // tasks between two looks, and until the next
}

// over reports whether to hand the worker back. Slow tasks are thus looked at one by one, and
// quick ones in strides that grow. The longest stride ends the slice whatever the clock says.
func (t *turn) over(now time.Duration, w seam.Worker) bool {
	slow := now-t.began >= timeSlice
	if slow || t.stride == longestStride {
		if w.Wanted() {
			return true
		}
		if t.began = now; slow {
			t.stride = 1
		}
	} else {
		t.stride *= 4
	}
	t.left = t.stride
	return false
}
