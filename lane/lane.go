package lane

import (
	"container/list"
	"math"

	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// unlimited is the limit of a lane that only its pool's size restrains.
const unlimited = math.MaxInt

// A lane is the mechanism behind all three forms. K is what tells its queues apart.
//
// It has two halves, so that submitters and runners seldom meet. Submitters append to an inbox,
// under in. Runners, which are the pool's workers on loan, collect the whole inbox at once,
// sort it into queues and take one task at a time, under out. Whoever needs both takes out first.
//
// No task is stranded, because whenever the locks are free and a slot is too (running < limit),
// a task in the inbox or one that could start implies that a runner has been called. One call is
// enough for any number of tasks: a runner that takes a task and leaves another calls the next.
type lane[K comparable] struct {
	host seam.Host
	settings
	// These are written under both locks, so either is enough to read them.
	limit   int
	running int // runners and assistants
	// called is true from the scheduling of a runner to its arrival. It is written under in,
	// and lowered under out too.
	called shim.Bool
	// freed tells assistants that a task may be able to start.
	freed seam.Event
	_     cpu.CacheLinePad

	in    shim.Mutex
	inbox []entry[K]
	// credit is how many more tasks surely fit, whatever their keys. It is 0 while anyone waits.
	credit int
	// attached is true while there is a task, a runner or a call. Once the pool has
	// evicted the lane it means nothing.
	attached bool
	hold     seam.Hold
	_        cpu.CacheLinePad

	out      shim.Mutex
	order    order[K]
	backlog  backlog[K]
	emptied  []entry[K] // the next inbox
	round    int        // starts left before the inbox is collected again
	line     list.List  // of *waiter[K], who lack room in the backlog
	waiting  int        // in line, and in the lines of the queues
	accepted uint64     // apart from the inbox
	rejected uint64
}

// An address names a queue.
type address[K comparable] struct {
	key  K
	hash uint64 // of the key, or a level's number
}

type entry[K comparable] struct {
	to   address[K]
	task seam.Task
}

// An order is a lane's rule: it keeps the queues, and says whose first task starts next.
type order[K comparable] interface {
	// find returns the queue at an address, or nil if it is without work and has none.
	find(at address[K]) *queue[K]
	// expect returns the queue at an address, which is about to get one more task.
	expect(at address[K]) *queue[K]
	// ready reports whether a task could start.
	ready() bool
	// next returns the queue that is about to start a task. It needs ready.
	next() *queue[K]
	// nextFor is next for an assistant that is waiting on own, which may be nil. It returns
	// nil if the assistant does better to wait.
	nextFor(own *queue[K]) *queue[K]
	// finished says that a task of q has ended.
	finished(q *queue[K])
	// round returns how many tasks may start before newer ones must be considered.
	round() int
	// withdraw returns every queue that has work, all of which is about to be removed.
	withdraw() []*queue[K]
}

func (l *lane[K]) init(pool *core.Pool, s settings, limit int, o order[K]) {
	l.host, l.settings, l.limit, l.order = pool.Port().Host(), s, limit, o
	l.backlog.measured = s.share < s.capacity
}

func (l *lane[K]) lockBoth() {
	l.out.Lock()
	l.in.Lock()
}

func (l *lane[K]) unlockBoth() {
	l.in.Unlock()
	l.out.Unlock()
}

// takeInbox returns the inbox, for the caller to sort before it lets go of out. It needs both locks.
func (l *lane[K]) takeInbox() []entry[K] {
	batch := l.inbox
	l.inbox, l.emptied = l.emptied, nil
	l.grantCredit(len(batch))
	return batch
}

// grantCredit counts the room that is left, supposing that the unsorted tasks all belong to
// the longest queue. It needs both locks.
func (l *lane[K]) grantCredit(unsorted int) {
	l.credit = min(l.capacity-l.backlog.size, l.share-l.backlog.longest()) - unsorted
}

// sort moves a batch into the queues. It needs out.
func (l *lane[K]) sort(batch []entry[K]) {
	for i := range batch {
		l.backlog.push(l.order.expect(batch[i].to), batch[i].task)
	}
	l.accepted += uint64(len(batch))
	if clear(batch); cap(batch) <= spares {
		l.emptied = batch[:0]
	}
	l.round = l.order.round()
}

// callRunner asks the pool for a worker, unless one is on its way or would find no slot. It
// needs in, so that no submission returns before AwaitIdle can see the call. If the pool
// refuses, it is about to evict the lane.
func (l *lane[K]) callRunner() {
	if !l.called.Load() && l.running < l.limit {
		l.called.Store(true)
		l.host.Schedule(l)
	}
}

// settle restores the lane's rules after a slot has come free. It needs both locks.
func (l *lane[K]) settle() {
	l.sort(l.takeInbox())
	if l.order.ready() {
		l.callRunner()
	} else if l.attached && l.running == 0 && !l.called.Load() {
		l.attached = false
		l.host.Detach(&l.hold)
	}
	l.freed.Fire()
}

// Shutdown implements seam.Holder. Waiting submitters watch the pool themselves.
func (l *lane[K]) Shutdown() {}

// Evict implements seam.Holder. Nothing is accepted afterwards, since the pool is not running.
func (l *lane[K]) Evict() []seam.Task {
	l.lockBoth()
	defer l.unlockBoth()
	l.sort(l.takeInbox())
	tasks := make([]seam.Task, 0, l.backlog.size)
	for _, q := range l.order.withdraw() {
		for q.size > 0 {
			tasks = append(tasks, l.backlog.pop(q))
		}
	}
	l.freed.Fire()
	return tasks
}

// Backlog implements seam.Backlogger.
func (l *lane[K]) Backlog() int { return l.stats().Backlog }
