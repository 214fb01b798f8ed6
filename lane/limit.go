package lane

import (
	"context"
	"fmt"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/seam"
)

// A Limit runs at most so many of its tasks at once, and starts them in the order accepted.
// It is a [core.Executor].
type Limit struct {
	lane lane[struct{}]
	port seam.Port
}

// NewLimit returns a lane that runs at most n tasks at once on pool.
func NewLimit(pool *core.Pool, n int, opts ...Option) (*Limit, error) {
	s, err := configure(pool, 1, opts)
	if err != nil {
		return nil, err
	}
	if s.share != s.capacity {
		return nil, fmt.Errorf("lane: share %d needs keys or levels, and a limit has neither", s.share)
	}
	if err := checkLimit(n); err != nil {
		return nil, err
	}
	l := new(Limit)
	l.lane.init(pool, s, n, newLevels(1))
	l.port = port[struct{}]{lane: &l.lane}
	return l, nil
}

func checkLimit(n int) error {
	if n < 1 {
		return fmt.Errorf("lane: limit %d is below 1", n)
	}
	return nil
}

// Execute submits a task. It returns [core.ErrSaturated] if the backlog is full, whatever
// the pool's policy, and [core.ErrShutdown] after the pool's shutdown.
func (l *Limit) Execute(task func()) error { return l.lane.execute(address[struct{}]{}, task) }

// ExecuteWait is Execute, but waits for room, first come first served, until ctx ends or the
// pool shuts down. It returns ctx's error if that has ended already. A task of the pool that
// passes the context it was given runs tasks itself rather than wait; see [core.Submit].
func (l *Limit) ExecuteWait(ctx context.Context, task func()) error {
	return l.lane.executeWait(ctx, address[struct{}]{}, task)
}

// Port makes a Limit a [core.Executor].
func (l *Limit) Port() seam.Port { return l.port }

// SetLimit changes how many tasks may run at once. A higher limit starts waiting tasks at once.
// A lower one stops none, and starts none until fewer than n are running.
func (l *Limit) SetLimit(n int) error {
	if err := checkLimit(n); err != nil {
		return err
	}
	l.lane.lockBoth()
	defer l.lane.unlockBoth()
	l.lane.limit = n
	l.lane.settle()
	return nil
}

// Limit returns how many tasks may run at once.
func (l *Limit) Limit() int {
	l.lane.in.Lock()
	defer l.lane.in.Unlock()
	return l.lane.limit
}

// Stats reads the lane's figures.
func (l *Limit) Stats() Stats { return l.lane.stats() }
