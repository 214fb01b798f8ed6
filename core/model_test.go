package core_test

import (
	"context"
	"slices"

	"github.com/ringpool/ringpool/core"
)

// A fate is what has become of one submission.
type fate string

const (
	waiting   fate = "waiting for room"
	refused   fate = "refused"
	queued    fate = "queued"
	running   fate = "running"
	ran       fate = "ran"
	discarded fate = "discarded"
	removed   fate = "removed"
)

// A modelTask is one submission, as the model sees it.
type modelTask struct {
	fate      fate
	future    bool
	crashes   bool
	answer    error // of the submission, unless it is waiting
	settled   bool
	outcome   error // of the future, once it has settled
	cancelled bool
}

func (k *modelTask) settle(outcome error) {
	if !k.settled {
		k.settled, k.outcome = true, outcome
	}
}

// A model is a pool with no concurrency: each method takes it from rest to rest.
type model struct {
	core.Stats
	coreTimeout, growFirst bool
	policy                 core.Policy
	line, queue, running   []*modelTask
}

// eager is the number of workers below which waiting work starts another.
func (m *model) eager() int {
	if m.growFirst {
		return m.Max
	}
	return max(m.Core, 1)
}

func (m *model) floor() int {
	if m.coreTimeout {
		return 0
	}
	return m.Core
}

func (m *model) hasIdle() bool { return m.Workers > len(m.running) }

func (m *model) run(k *modelTask, onNewWorker bool) {
	if onNewWorker {
		m.Workers++
	}
	if k.cancelled {
		m.discard(k)
	} else {
		k.fate, m.running = running, append(m.running, k)
	}
}

func (m *model) discard(k *modelTask) {
	k.fate = discarded
	k.settle(core.ErrDiscarded)
	m.Discarded++
}

func (m *model) refuse(k *modelTask, err error) {
	k.fate, k.answer = refused, err
	m.Rejected++
}

// admit follows the order of admission, short of the policy.
func (m *model) admit(k *modelTask) bool {
	direct := m.growFirst || m.Capacity == 0
	switch {
	case !m.Paused && !m.growFirst && m.Workers < m.eager():
		m.run(k, true)
	case !m.Paused && direct && (m.hasIdle() || m.Workers < m.Max):
		m.run(k, !m.hasIdle())
	case len(m.queue) < m.Capacity:
		k.fate, m.queue = queued, append(m.queue, k)
	case !m.Paused && m.Workers < m.Max:
		m.run(k, true)
	default:
		return false
	}
	m.Accepted++
	return true
}

func (m *model) submit(k *modelTask, wait bool) {
	switch {
	case m.State != core.Running:
		m.refuse(k, core.ErrShutdown)
	case m.admit(k):
	case wait || m.policy == core.Block:
		k.fate, m.line = waiting, append(m.line, k)
	case m.policy == core.Abort:
		m.refuse(k, core.ErrSaturated)
	case m.policy == core.Discard:
		m.Accepted++
		m.discard(k)
	case m.policy == core.DiscardOldest:
		m.discard(m.queue[0])
		m.queue = m.queue[1:]
		m.submit(k, false) // the cell is the newcomer's, though others wait
	default: // CallerRuns, and the user's policy that does the same
		m.Accepted++
		m.CallerRan++
		k.fate, k.crashes = ran, false
		k.settle(nil)
	}
}

func (m *model) finish(k *modelTask) {
	k.fate, m.running = ran, slices.DeleteFunc(m.running, func(r *modelTask) bool { return r == k })
	if m.Completed++; k.crashes {
		m.Panicked++
		k.settle(errBoom)
	}
	k.settle(nil)
}

func (m *model) giveUp(k *modelTask) {
	k.fate, k.answer = refused, context.Canceled
	m.line = slices.DeleteFunc(m.line, func(w *modelTask) bool { return w == k })
}

func (m *model) shutDown(to core.State) {
	m.State, m.Paused = max(m.State, to), false
	for _, k := range m.line {
		m.refuse(k, core.ErrShutdown)
	}
	if m.line = nil; to != core.Stopping {
		return
	}
	for _, k := range m.queue {
		if k.cancelled {
			m.discard(k)
			continue
		}
		k.fate = removed
		k.settle(core.ErrShutdown)
		m.Removed++
	}
	m.queue = nil
}

func (m *model) canStartQueued() bool {
	return len(m.queue) > 0 && !m.Paused && (m.hasIdle() || m.Workers < m.eager())
}

// rest does all that follows by itself from the last change.
func (m *model) rest() {
	m.Workers = min(m.Workers, max(m.Max, len(m.running)))
	for {
		if m.canStartQueued() {
			m.run(m.queue[0], !m.hasIdle())
			m.queue = m.queue[1:]
		} else if len(m.line) > 0 && m.admit(m.line[0]) {
			m.line = m.line[1:]
		} else {
			break
		}
	}
	if m.State != core.Running {
		if m.Workers = len(m.running); m.Workers == 0 {
			m.State = core.Terminated
		}
	}
	m.Active, m.Queued, m.Waiting = len(m.running), len(m.queue), len(m.line)
	m.LargestWorkers = max(m.LargestWorkers, m.Workers)
}
