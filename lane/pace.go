package lane

import (
	"time"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A lane suits its ways to how long its tasks take, which it knows as a pace: how many of them fit
// in a time slice. Only speed and the length of a turn depend on that.
const (
	// timeSlice is how long a runner aims to keep a worker that others want. Handing one back
	// and getting another costs about a hundredth of that.
	timeSlice = 80 * time.Microsecond
	// longestStride bounds a turn in which tasks become slow.
	longestStride = 64

	// paceGrowth is how fast the pace may rise, so that a few short tasks are not taken for a trend.
	paceGrowth = 4
	// briskPace is that of tasks so short that sorting them is much of their cost.
	briskPace = 20
	// quickPace is that of tasks that take less time than passing the lane's state from one
	// processor to another. Keyed tasks share that cost by the hand, so must be quicker still.
	quickPace      = 256
	quickKeyedPace = 640

	// glanceNanos is long enough for several quick tasks, and short beside parking.
	glanceNanos = 2000
)

// A turn is a runner's account of its time on a worker. It looks at the clock only after a stride
// of tasks, since that costs as much as a quick task does.
type turn struct {
	began         time.Duration
	pace, topPace int
	left          int // of the stride
}

func (l *lane[K]) newTurn() turn {
	return turn{began: l.host.Now(), pace: l.pace, topPace: l.topPace(), left: min(l.pace, longestStride)}
}

// spend counts tasks that have run. If they end the stride it measures the pace, and reports true.
func (t *turn) spend(tasks int, clock seam.Host) bool {
	if t.left -= tasks; t.left > 0 {
		return false
	}
	now := clock.Now()
	fit := time.Duration(min(t.pace, longestStride)) * timeSlice / max(now-t.began, 1)
	t.began, t.pace = now, min(max(int(fit), 1), paceGrowth*t.pace, t.topPace)
	t.left = min(t.pace, longestStride)
	return true
}

func (l *lane[K]) topPace() int {
	if l.serial {
		return quickKeyedPace
	}
	return quickPace
}

// quick reports whether one runner is faster than several. It needs out.
func (l *lane[K]) quick() bool { return l.pace == l.topPace() && l.parallel && l.running > 0 }

// standBy keeps a runner that has just arrived out of the way while another is getting through
// quick tasks, and leaves its processor to the submitters. It returns within a few glances of
// that one's meeting a slow task. It needs out, and lets go of it meanwhile.
func (l *lane[K]) standBy(w seam.Worker) {
	for l.quick() && !w.Wanted() && !w.Interrupted() {
		begun := l.begun()
		l.out.Unlock()
		shim.Defer()
		shim.Spin(glanceNanos)
		l.lock(&l.out)
		if time.Duration(l.begun()-begun)*timeSlice < time.Duration(l.topPace())*glanceNanos {
			l.pace = min(l.pace, l.topPace()/2)
		}
	}
}

// linger is refill after a moment's wait, for a runner that has probably only caught up with a
// stream of quick tasks. It needs out, and lets go of it meanwhile.
func (l *lane[K]) linger() bool {
	if !l.quick() {
		return false
	}
	l.out.Unlock()
	shim.Spin(glanceNanos)
	l.lock(&l.out)
	return l.refill()
}
