package lane

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"

	"github.com/ringpool/ringpool/core"
)

// ErrBadKey says that a key does not equal itself, as with a NaN, or cannot be compared, as
// with a slice in an interface.
var ErrBadKey = errors.New("lane: bad key")

// A Keyed runs the tasks of each key one at a time, in the order accepted, and each sees the
// writes of those before it. Different keys run in parallel, and take turns when workers are
// short. A key with no work holds no memory.
type Keyed[K comparable] struct {
	seed maphash.Seed
	lane lane[K]
}

// NewKeyed returns a lane on pool that keeps order within each key.
func NewKeyed[K comparable](pool *core.Pool, opts ...Option) (*Keyed[K], error) {
	s, err := configure(pool, 2, opts)
	if err != nil {
		return nil, err
	}
	k := &Keyed[K]{seed: maphash.MakeSeed()}
	k.lane.init(pool, s, unlimited, newKeys[K]())
	k.lane.serial = true
	return k, nil
}

// Execute submits a task for a key. It returns [core.ErrSaturated] if the backlog or the key's
// share of it is full, whatever the pool's policy, and [core.ErrShutdown] after the pool's shutdown.
func (k *Keyed[K]) Execute(key K, task func()) error {
	to, err := k.address(key)
	if err != nil {
		return err
	}
	return k.lane.execute(to, task)
}

// ExecuteWait is Execute, but waits for room as [Limit.ExecuteWait] does. Those who wait for
// one key's share hold up no other key. A task that finds no room for its own key, and passes
// the context it was given, runs the new task at once and so out of order: no room could come.
func (k *Keyed[K]) ExecuteWait(ctx context.Context, key K, task func()) error {
	to, err := k.address(key)
	if err != nil {
		return err
	}
	return k.lane.executeWait(ctx, to, task)
}

// Key returns one key as an executor, for futures and groups. The lane keeps no record of it.
// If the key is bad, every submission to it returns [ErrBadKey].
func (k *Keyed[K]) Key(key K) core.Executor {
	to, err := k.address(key)
	return port[K]{lane: &k.lane, to: to, err: err}
}

// address tries a key on its submitter, before any lock is held.
func (k *Keyed[K]) address(key K) (to address[K], err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrBadKey, cause)
		}
	}()
	if same := key; same != key {
		return to, fmt.Errorf("%w: %v does not equal itself", ErrBadKey, key)
	}
	return address[K]{key, maphash.Comparable(k.seed, key)}, nil
}

// Stats reads the lane's figures, for all keys together.
func (k *Keyed[K]) Stats() Stats { return k.lane.stats() }

// This instance makes atomics inline in the user's; see package shim.
var _ = NewKeyed[struct{}]
