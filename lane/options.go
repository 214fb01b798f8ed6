package lane

import (
	"errors"
	"fmt"

	"github.com/ringpool/ringpool/core"
)

// defaultBacklog is also the default capacity of a pool's queue.
const defaultBacklog = 1024

// An Option is one setting of a lane. Later options override earlier ones.
type Option func(*settings) error

type settings struct {
	capacity int
	share    int // 0 until it is set
}

// WithBacklog sets exactly how many tasks may wait in the lane, from 1 to [core.MaxCapacity].
// The default is 1024. A task waits from its submission until a worker takes it.
func WithBacklog(capacity int) Option {
	return func(s *settings) error {
		if capacity < 1 || capacity > core.MaxCapacity {
			return fmt.Errorf("backlog %d is outside 1 to %d", capacity, core.MaxCapacity)
		}
		s.capacity = capacity
		return nil
	}
}

// WithShare sets how much of the backlog one key or one level may fill, so that it cannot shut
// the others out. The default is half for a key and an equal part for a level. A [Limit] has
// neither, and refuses the option.
func WithShare(tasks int) Option {
	return func(s *settings) error {
		if tasks < 1 {
			return fmt.Errorf("share %d is below 1", tasks)
		}
		s.share = tasks
		return nil
	}
}

// configure applies opts. By default a share is one of so many parts of the backlog.
func configure(pool *core.Pool, parts int, opts []Option) (settings, error) {
	s := settings{capacity: defaultBacklog}
	if pool == nil {
		return s, errors.New("lane: the pool is nil")
	}
	for i, opt := range opts {
		if opt == nil {
			return s, fmt.Errorf("lane: option %d is nil", i)
		}
		if err := opt(&s); err != nil {
			return s, fmt.Errorf("lane: %w", err)
		}
	}
	if s.share > s.capacity {
		return s, fmt.Errorf("lane: share %d is above the backlog of %d", s.share, s.capacity)
	}
	if s.share == 0 {
		s.share = max(s.capacity/parts, 1)
	}
	return s, nil
}
