package core

import (
	"context"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A groupTask is a seam.Body.
type groupTask struct {
	seam.Job
	group  *Group
	fn     func(context.Context) error
	permit seam.Permit
	// claimed is set by whichever of a worker and a helper comes first.
	claimed shim.Bool
	ran     bool
}

func (t *groupTask) Start() error {
	if !t.claimed.CompareAndSwap(false, true) {
		return seam.ErrTaken
	}
	t.group.started.Add(1)
	return t.group.scope.Cancelled()
}

func (t *groupTask) Taken() bool { return t.claimed.Load() }

func (t *groupTask) Run(seat *seam.Seat) error {
	t.ran = true
	t.permit.Begin(seat)
	defer t.permit.End(seat)
	return t.fn(&t.permit)
}

func (t *groupTask) Finish(err error) {
	t.fn = nil
	t.group.end(err, t.ran)
}
