package core

import (
	"log/slog"
	"runtime/debug"
)

// shield calls the user's code and reports its panic or Goexit, noting it in out unless
// that is nil. It cannot stop a Goexit.
func (p *PoolOf[T]) shield(out *outcome, f func()) {
	returned := false
	defer func() {
		if !returned {
			failure := newPanicError(recover())
			if out != nil {
				out.panicked = failure
			}
			p.reportPanic(failure)
		}
	}()
	f()
	returned = true
}

func newPanicError(recovered any) *PanicError {
	if recovered == nil {
		recovered = ErrGoexit
	}
	return &PanicError{Value: recovered, Stack: debug.Stack()}
}

func (p *PoolOf[T]) reportPanic(failure *PanicError) {
	if p.onPanic == nil {
		p.logPanic("ringpool: panic in a task or hook", failure)
		return
	}
	defer func() {
		if recovered := recover(); recovered != nil {
			p.logPanic("ringpool: panic in the panic handler", newPanicError(recovered))
		}
	}()
	p.onPanic(failure)
}

func (p *PoolOf[T]) logPanic(message string, failure *PanicError) {
	slog.Error(message, "pool", p.name, "panic", failure.Value, "stack", string(failure.Stack))
}

func (p *PoolOf[T]) reportError(err error) {
	if p.onError == nil {
		slog.Error("ringpool: error", "pool", p.name, "error", err)
		return
	}
	p.shield(nil, func() { p.onError(err) })
}
