package lane

import (
	"context"
	"fmt"

	"github.com/ringpool/ringpool/core"
)

// MaxLevels is the most levels that a [Priority] may have.
const MaxLevels = 16

// A Priority starts its most urgent waiting task whenever it gets a worker. Level 0 is the most
// urgent, and each level starts in the order accepted. None is starved: once 8×n tasks have gone
// ahead of the first task of level n, only those of other levels that are as overdue still may.
type Priority struct {
	lane   lane[struct{}]
	levels int
}

// NewPriority returns a lane on pool with levels numbered from 0 to levels-1.
func NewPriority(pool *core.Pool, levels int, opts ...Option) (*Priority, error) {
	if levels < 1 || levels > MaxLevels {
		return nil, fmt.Errorf("lane: %d levels is outside 1 to %d", levels, MaxLevels)
	}
	s, err := configure(pool, levels, opts)
	if err != nil {
		return nil, err
	}
	p := &Priority{levels: levels}
	p.lane.init(pool, s, unlimited, newLevels(levels))
	p.lane.ranked = levels > 1
	return p, nil
}

// Execute submits a task at a level. It returns [core.ErrSaturated] if the backlog or the level's
// share of it is full, whatever the pool's policy, and [core.ErrShutdown] after the pool's shutdown.
func (p *Priority) Execute(level int, task func()) error { return p.port(level).Execute(task) }

// ExecuteWait is Execute, but waits for room as [Limit.ExecuteWait] does.
func (p *Priority) ExecuteWait(ctx context.Context, level int, task func()) error {
	return p.port(level).ExecuteWait(ctx, task)
}

// Level returns one level as an executor, for futures and groups. If there is no such level,
// every submission to it returns an error.
func (p *Priority) Level(level int) core.Executor { return p.port(level) }

func (p *Priority) port(level int) port[struct{}] {
	if level < 0 || level >= p.levels {
		return port[struct{}]{lane: &p.lane, err: fmt.Errorf("lane: level %d is outside 0 to %d", level, p.levels-1)}
	}
	return port[struct{}]{lane: &p.lane, to: address[struct{}]{hash: uint64(level)}}
}

// Stats reads the lane's figures, for all levels together.
func (p *Priority) Stats() Stats { return p.lane.stats() }
