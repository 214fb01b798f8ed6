// Package expect holds the assertions and recorders that the engine's tests share.
package expect

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"weak"
)

// T is what *testing.T and *rapid.T have in common.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Equal ends the test unless got is want.
func Equal[V comparable](t T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// List ends the test unless got holds exactly the wanted values, in order.
func List[V comparable](t T, what string, got []V, want ...V) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// True ends the test unless the claim holds.
func True(t T, holds bool, claim string, args ...any) {
	t.Helper()
	if !holds {
		t.Fatalf("not true: "+claim, args...)
	}
}

// OK ends the test if there is an error.
func OK(t T, err error) {
	t.Helper()
	Is(t, err, nil)
}

// Is ends the test unless err is or wraps target.
func Is(t T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got error %v, want %v", err, target)
	}
}

// Mentions ends the test unless there is an error and its text has all the words.
func Mentions(t T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one that mentions %q", words)
		return
	}
	Contains(t, err.Error(), words...)
}

// Contains ends the test unless text has all the words.
func Contains(t T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q is missing from: %s", word, text)
		}
	}
}

// Eventually yields until the condition holds. It is for what gives no signal, such as
// the kernel or the collector, and its time limit only turns a hang into a failure.
func Eventually(t T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); runtime.Gosched() {
		if time.Since(start) > 30*time.Second {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// A Payload is something for a task to keep alive. It is too large to share an allocation.
type Payload [64]byte

// Tracked returns a function that keeps a new payload alive, and a weak pointer to that.
func Tracked() (use func(), payload weak.Pointer[Payload]) {
	p := new(Payload)
	return func() { runtime.KeepAlive(p) }, weak.Make(p)
}

// Collected ends the test unless the collector frees what p points to.
func Collected[V any](t T, what string, p weak.Pointer[V]) {
	t.Helper()
	for range 10 {
		if runtime.GC(); p.Value() == nil {
			return
		}
	}
	t.Fatalf("%s is still reachable", what)
}

// A Log is a list that many goroutines may add to.
type Log[V any] struct {
	mu     sync.Mutex
	values []V
}

// Add appends v.
func (l *Log[V]) Add(v V) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.values = append(l.values, v)
}

// All returns a copy of the list.
func (l *Log[V]) All() []V {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.values)
}

// Len returns the length of the list.
func (l *Log[V]) Len() int { return len(l.All()) }
