package lane

import (
	"time"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A pace is how long a lane's tasks have lately taken. Only speed, and how finely the keys and
// the pool's other work take turns, depend on it.
type pace uint8

const (
	slow  pace = iota // or not known
	brisk             // sorting a task would be much of its cost
	quick             // one runner is faster than several
)

const (
	// timeSlice is how long a runner aims to keep a worker that others want. Handing one back
	// and getting another costs about a hundredth of that.
	timeSlice = 80 * time.Microsecond
	// longestStride bounds a turn in which tasks become slow.
	longestStride = 64
	// strideGrowth keeps a few short tasks from being taken for a trend.
	strideGrowth = 4
	// briskStride is the fewest brisk tasks that fit in a time slice.
	briskStride = 20
	// A quick task takes less time than passing the lane's state from one processor to another.
	// The tasks of a hand share most of that cost.
	quickHand, quickTask = 200 * time.Nanosecond, 60 * time.Nanosecond
	// paceLife is how long a pace is trusted after the last runner has arrived or measured it.
	paceLife = 10 * time.Millisecond

	// glanceNanos is long enough for quickPerGlance quick tasks, and short beside parking.
	glanceNanos    = 2000
	quickPerGlance = 6
)

// A gauge is what runners have measured. It is guarded by out.
type gauge struct {
	pace   pace
	stride int  // how many tasks to run between two looks at the clock, which costs as much as one
	lagged bool // the last stride was slow, which may have been the scheduler's doing
	at     time.Duration
}

// A turn is a runner's account of its time on a worker.
type turn struct {
	clock        seam.Host
	stride, left int
	began, ended time.Duration // the stride
	timed        time.Duration // when the last hand of a longest stride began
}

func (g *gauge) newTurn(clock seam.Host) turn {
	now := clock.Now()
	if g.stride == 0 || now-g.at > paceLife {
		*g = gauge{stride: 1}
	}
	g.at = now
	return turn{clock: clock, stride: g.stride, left: g.stride, began: now}
}

// before times a hand that ends a stride of the longest kind. Unlike the stride's time, a hand's
// does not include any waiting for other runners.
func (t *turn) before(tasks int) {
	if tasks == t.left && t.stride == longestStride {
		t.timed = t.clock.Now()
	}
}

// after counts the tasks that have run, and reports whether they end the stride.
func (t *turn) after(tasks int) bool {
	if t.left -= tasks; t.left > 0 {
		return false
	}
	t.ended = t.clock.Now()
	return true
}

// record takes in a stride, whose last hand had so many tasks, and begins the next.
func (g *gauge) record(t *turn, tasks int) {
	fit := int(time.Duration(t.stride) * timeSlice / max(t.ended-t.began, 1))
	switch {
	case fit < briskStride:
		if g.lagged {
			g.pace = slow
		}
	case t.stride == longestStride && t.ended-t.timed < quickHand+time.Duration(tasks)*quickTask:
		g.pace = quick
	case t.stride*strideGrowth >= briskStride:
		g.pace = brisk
	}
	g.stride, g.lagged, g.at = min(max(fit, 1), strideGrowth*t.stride, longestStride), fit < briskStride, t.ended
	t.stride, t.left, t.began = g.stride, g.stride, t.ended
}

// lazy reports whether tasks may start in the order of their arrival. It needs out.
func (l *lane[K]) lazy() bool { return l.gauge.pace >= brisk && !l.ranked }

// streaming reports whether a runner is getting through quick tasks. It needs out.
func (l *lane[K]) streaming() bool { return l.gauge.pace == quick && l.parallel && l.running > 0 }

// standBy keeps a runner that has just arrived out of the way of one that is streaming, and
// leaves its processor to the submitters. It returns within a few glances of that one's meeting
// a slow task. It needs out, and lets go of it meanwhile.
func (l *lane[K]) standBy(w seam.Worker) {
	for misses := 0; l.streaming() && !w.Wanted() && !w.Interrupted(); {
		begun := l.begun()
		l.out.Unlock()
		shim.Defer()
		shim.Spin(glanceNanos)
		l.lock(&l.out)
		if l.begun()-begun >= quickPerGlance {
			misses = 0
		} else if misses++; misses == 2 {
			l.gauge.pace = min(l.gauge.pace, brisk)
			return
		}
	}
}

// linger is refill after a moment's wait, for a runner that has probably only caught up with a
// stream of quick tasks. It needs out, and lets go of it meanwhile.
func (l *lane[K]) linger() bool {
	if !l.streaming() {
		return false
	}
	l.out.Unlock()
	shim.Spin(glanceNanos)
	l.lock(&l.out)
	return l.refill()
}
