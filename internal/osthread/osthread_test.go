package osthread

import (
	"fmt"
	"runtime/debug"
	"testing"

	"github.com/ringpool/ringpool/internal/expect"
)

// owned calls f through Own, and waits for it.
func owned(f func()) {
	done := make(chan struct{})
	go Own(func() {
		defer close(done)
		f()
	})
	<-done
}

func TestOwnedThreadHasAnIDOfItsOwn(t *testing.T) {
	var outer, inner, later int64
	owned(func() {
		outer = ID()
		owned(func() { inner = ID() })
		later = ID()
	})
	expect.True(t, outer != 0 && outer == later && outer != inner, "%d stays as %d and differs from %d", outer, later, inner)
}

func TestGoroutineNumberIsThatOfItsStackTrace(t *testing.T) {
	expect.Contains(t, string(debug.Stack()), fmt.Sprintf("goroutine %d [", Goroutine()))
	expect.Equal(t, "number in what is not a trace", TraceID([]byte("created by main")), 0)
}
