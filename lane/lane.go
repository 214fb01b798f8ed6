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
// sort it into queues and are dealt a hand of tasks, under out. Whoever needs both takes out first.
//
// No task is stranded, because whenever the locks are free and a slot is too (running < limit),
// an unsorted task, a shown hand or a task that could start implies that a runner has been called.
// One call is enough for any number: a runner that takes a task and leaves another calls the next.
type lane[K comparable] struct {
	host seam.Host
	settings
	ranked   bool // a new task may have to start before older ones
	serial   bool // the tasks of a queue run one at a time
	parallel bool // GOMAXPROCS was above 1, so spinning can help
	// These are written under both locks, so either is enough to read them.
	limit   int
	running int // runners and assistants
	// called is true from the scheduling of a runner until it takes a slot. It is written
	// under in, and lowered under out too.
	called shim.Bool
	// stocked is true while the inbox is not empty. It is written under in. A runner that
	// reads it too early looks at the inbox itself, under in, as it leaves.
	stocked shim.Bool
	// freed tells assistants that a task may be able to start.
	freed seam.Event
	_     cpu.CacheLinePad

	in    shim.Mutex
	inbox []entry[K]
	// credit is how many more tasks surely fit. It is not above 0 while anyone waits.
	credit   int
	accepted uint64
	sent     spread // of the inbox
	// attached is true while there is a task, a runner or a call. Once the pool has
	// evicted the lane it means nothing.
	attached bool
	hold     seam.Hold
	_        cpu.CacheLinePad

	// These change with every hand, and are kept apart from what runners mostly read.
	out     shim.Mutex
	cursor  int
	started uint64
	wiped   int
	round   int        // starts left before newer tasks are sorted
	hands   []*hand[K] // that are shown, oldest first
	_       cpu.CacheLinePad

	batch      []entry[K] // passed on up to cursor, and zero up to wiped
	order      order[K]
	waiting    int    // in line, and in the lines of the queues
	collected  spread // of the whole batch
	gauge      gauge
	spareHands []*hand[K]
	backlog    backlog[K]
	line       list.List // of *waiter[K], who lack room in the backlog
	rejected   uint64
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
	// finished says that a task of q has ended.
	finished(q *queue[K])
	// bypass is expect and next in one step, for a task that then never enters the queue. It needs
	// ready to be false. If the queue is not free to start a task, it only returns it.
	bypass(at address[K]) (q *queue[K], free bool)
	// round returns how many tasks may start before newer ones must be considered.
	round() int
	// withdraw returns every queue that has work, all of which is about to be removed.
	withdraw() []*queue[K]
}

func (l *lane[K]) init(pool *core.Pool, s settings, limit int, o order[K]) {
	l.host, l.settings, l.limit, l.order = pool.Port().Host(), s, limit, o
	l.parallel = shim.Procs() > 1
	l.backlog.measured = s.share < s.capacity
}

func (l *lane[K]) lockBoth() {
	l.lock(&l.out)
	l.lock(&l.in)
}

func (l *lane[K]) unlockBoth() {
	l.in.Unlock()
	l.out.Unlock()
}

// uncalled reports whether a slot is free with no runner on its way. It needs either lock.
func (l *lane[K]) uncalled() bool { return l.running < l.limit && !l.called.Load() }

// callRunner asks the pool for a worker, unless one is on its way or would find no slot. It
// needs in, so that no submission returns before AwaitIdle can see the call. If the pool
// refuses, it is about to evict the lane.
func (l *lane[K]) callRunner() {
	if l.uncalled() {
		l.called.Store(true)
		l.host.Schedule(l)
	}
}

// offerSlot calls a runner if there may be a task for one, and reports whether there may. It
// needs both locks.
func (l *lane[K]) offerSlot() bool {
	if len(l.hands) == 0 && !l.sortUntilReady() && len(l.inbox) == 0 {
		return false
	}
	l.callRunner()
	return true
}

// settle restores the lane's rules after a slot has come free. It needs both locks.
func (l *lane[K]) settle() {
	if !l.offerSlot() && l.attached && l.running == 0 && !l.called.Load() {
		l.attached = false
		l.host.Detach(&l.hold)
	}
	l.tidy()
	l.freed.Fire()
}

// Shutdown implements seam.Holder. Waiting submitters watch the pool themselves.
func (l *lane[K]) Shutdown() {}

// Evict implements seam.Holder. Nothing is accepted afterwards, since the pool is not running.
func (l *lane[K]) Evict() []seam.Task {
	l.lockBoth()
	defer l.unlockBoth()
	l.sortAll()
	tasks := make([]seam.Task, 0, l.size())
	l.started = l.accepted
	for _, q := range l.order.withdraw() {
		for q.size > 0 {
			tasks = append(tasks, l.backlog.pop(q))
		}
	}
	l.tidy()
	l.freed.Fire()
	return tasks
}

// Backlog implements seam.Backlogger.
func (l *lane[K]) Backlog() int { return l.stats().Backlog }
