package core

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/ringpool/ringpool/park"
)

// settings is what options write to.
type settings struct {
	core, max, capacity    int
	keepAlive              time.Duration
	coreTimeout, growFirst bool
	policy                 Policy

	fixed *fixed // nil except in New
}

// fixed holds the settings that cannot change.
type fixed struct {
	name        string
	pinned      bool
	cpus        []int
	polling     time.Duration
	sampleEvery int
	stallAfter  time.Duration

	onStall      func(Stall)
	onPanic      func(*PanicError)
	onError      func(error)
	onTerminated func()
	// Options do not know the task type, so New checks these against it.
	before, after, discard any
}

func (s *settings) apply(opts []Option) error {
	for i, opt := range opts {
		if opt == nil {
			return fmt.Errorf("option %d of %d is nil", i+1, len(opts))
		}
		if err := opt(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *settings) check(pinned, perWorker bool) error {
	switch {
	case s.core < 0:
		return fmt.Errorf("core workers %d is negative", s.core)
	case s.max < 1:
		return fmt.Errorf("max workers %d is below 1", s.max)
	case s.max < s.core:
		return fmt.Errorf("max workers %d is below core workers %d", s.max, s.core)
	case s.max > MaxWorkers:
		return fmt.Errorf("max workers %d is above the limit of %d", s.max, MaxWorkers)
	case pinned && s.max > MaxPinnedWorkers:
		return fmt.Errorf("max workers %d is above the limit of %d for pinned threads", s.max, MaxPinnedWorkers)
	case s.keepAlive < 0:
		return fmt.Errorf("keep-alive %v is negative", s.keepAlive)
	case s.coreTimeout && s.keepAlive == 0:
		return errors.New("core timeout needs a keep-alive above 0s")
	case s.capacity < 0 || s.capacity > MaxCapacity && s.capacity != Unbounded:
		return fmt.Errorf("queue capacity %d is outside 0 to %d, and is not Unbounded", s.capacity, MaxCapacity)
	case s.capacity == Unbounded && !s.growFirst && s.max > max(s.core, 1):
		return fmt.Errorf("max workers %d could never be reached from core workers %d with an unbounded queue; "+
			"bound the queue or use WithGrowFirst", s.max, s.core)
	case s.policy == nil:
		return errors.New("policy is nil")
	case s.policy == DiscardOldest && s.capacity == 0:
		return errors.New("policy DiscardOldest needs a queue, but queue capacity is 0")
	case s.policy == CallerRuns && pinned:
		return errors.New("policy CallerRuns would run tasks off the pinned threads")
	case s.policy == CallerRuns && perWorker:
		return errors.New("policy CallerRuns would run tasks without per-worker state")
	}
	return nil
}

func (s *settings) queueKind() string {
	switch s.capacity {
	case 0:
		return "hand-off"
	case Unbounded:
		return "unbounded"
	}
	return "bounded"
}

// Queue lengths at which the fastest way to move tasks changes. None changes what is admitted.
const (
	// Below tinyQueue a parked worker is handed its task, which leaves a cell for another.
	tinyQueue = 8
	// Below shortQueue a waiting submitter is admitted to each cell as it frees.
	shortQueue = 32
	// From longQueue on, workers linger for a producer and seldom look at a lazy line.
	longQueue = 256
)

// A config is checked settings and what follows from them. It never changes once published.
type config struct {
	settings
	paused bool
	blocks bool // the policy is Block

	// most is max, within what a lot can hold: 8 million, which leaves as many parkers
	// again for workers that are still tearing down.
	most int
	// eager is the count below which waiting work is a reason to start a worker.
	eager int
	// queueFrom is the lowest ctl at which a submission goes straight to the queue.
	queueFrom ctl
	// takeBelow is the lowest ctl at which a worker may not simply take the next task.
	takeBelow ctl
	// lazyMask spares workers a look at a lazy line after most tasks, where the queue is long
	// enough for that not to matter.
	lazyMask uint64
}

func newConfig(s settings, paused bool) *config {
	c := &config{settings: s, paused: paused, blocks: s.policy == Block, most: min(s.max, park.MaxParkers/2)}
	c.fixed = nil
	c.eager = min(max(s.core, 1), c.most)
	if s.growFirst {
		c.eager = c.most
	}
	c.queueFrom, c.takeBelow = ctl(c.eager), ctl(c.most+1)
	if s.capacity >= longQueue {
		c.lazyMask = 15
	}
	if paused || s.capacity < tinyQueue {
		c.queueFrom = math.MaxUint32
	}
	if paused || s.capacity == 0 {
		c.takeBelow = 0
	}
	return c
}

// floor is the count below which idle workers do not expire.
func (c *config) floor() int {
	if c.coreTimeout {
		return 0
	}
	return c.core
}

// holdsBack reports whether a pause is in force. Shutdown overrides one.
func (c *config) holdsBack(now ctl) bool { return c.paused && now.running() }
