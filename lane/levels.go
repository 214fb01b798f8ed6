package lane

// patience is how many more starts each level lets pass than the one above it. Even with all of
// MaxLevels waiting, that leaves over half of the starts to level 0.
const patience = 8

// levels is the order of a priority lane and, with a single level, of a limit.
type levels struct {
	levels  []level
	waiting int // tasks
}

type level struct {
	queue  queue[struct{}]
	passed int // starts that have gone ahead of its first task
}

func newLevels(n int) *levels { return &levels{levels: make([]level, n)} }

func (o *levels) find(at address[struct{}]) *queue[struct{}] { return &o.levels[at.hash].queue }

func (o *levels) expect(at address[struct{}]) *queue[struct{}] {
	o.waiting++
	return o.find(at)
}

func (o *levels) ready() bool { return o.waiting > 0 }

// next picks the least urgent level that is overdue, or else the most urgent.
func (o *levels) next() *queue[struct{}] {
	var chosen *level
	for i := range o.levels {
		if l := &o.levels[i]; l.queue.size > 0 {
			if l.passed++; chosen == nil || l.passed > patience*i {
				chosen = l
			}
		}
	}
	chosen.passed = 0
	o.waiting--
	return &chosen.queue
}

func (o *levels) finished(*queue[struct{}]) {}

// bypass is never asked of several levels, whose tasks are all sorted first.
func (o *levels) bypass(at address[struct{}]) (*queue[struct{}], bool) { return o.find(at), true }

func (o *levels) round() int {
	if len(o.levels) > 1 {
		return 1 // any new task may be the most urgent
	}
	return o.waiting
}

func (o *levels) withdraw() (queues []*queue[struct{}]) {
	o.waiting = 0
	for i := range o.levels {
		queues = append(queues, &o.levels[i].queue)
	}
	return queues
}
