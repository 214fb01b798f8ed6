package schedule_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/schedule"
)

func TestRunsThatGiveUpOnHelpedWorkKeepToMax(t *testing.T) {
	onPool(t, func(r *rig) {
		var runs, running, beyondMax atomic.Int32
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Hour)
		defer cancel()
		h, err := schedule.FixedDelay(ctx, r.pool, 0, time.Minute, func(ctx context.Context) error {
			takes := time.Duration(runs.Add(1)%2) * time.Hour
			child, err := core.Submit(ctx, r.pool, func(context.Context) (int, error) {
				defer running.Add(-1)
				if running.Add(1) > 2 {
					beyondMax.Add(1)
				}
				time.Sleep(takes)
				return 0, nil
			})
			if err == nil {
				ctx, cancel := context.WithTimeout(ctx, time.Second)
				defer cancel()
				_, _ = child.Get(ctx)
			}
			return err
		})
		expect.OK(r, err)
		<-h.Done()
		expect.True(r, runs.Load() > 2, "the task kept repeating")
		expect.Equal(r, "children that started beyond max", beyondMax.Load(), 0)
	}, core.Fixed(2))
}

func TestHelpingScheduledTasksKeepsTheQueuesBound(t *testing.T) {
	onPool(t, func(r *rig) {
		f, err := core.Submit(r.Context(), r.pool, func(ctx context.Context) (accepted int, _ error) {
			for range 100 {
				h, err := schedule.After(ctx, r.pool, 0, func(context.Context) (int, error) { return 0, nil })
				if err == nil {
					_, err = h.Get(ctx)
				}
				if err != nil {
					return 0, err
				}
				if r.pool.Execute(func() {}) == nil {
					accepted++
				}
			}
			return accepted, nil
		})
		expect.OK(r, err)
		accepted, err := f.Get(r.Context())
		expect.OK(r, err)
		expect.Equal(r, "tasks accepted", accepted, 4)
	}, core.WithQueue(4))
}
