// Package osthread gives goroutines threads of their own, and names and places those threads.
package osthread

import (
	"bytes"
	"runtime"
	"strconv"
)

// Own calls f on a thread that is not the process's main one, and that ends with f's
// goroutine, so f may change it freely. That is the calling goroutine, which must end
// when Own returns, or else a new one.
func Own(f func()) { own(f, func() {}) }

func own(f, locked func()) {
	runtime.LockOSThread()
	locked()
	if !onMain() {
		f()
		return
	}
	// Holding the main thread until the new goroutine has its own keeps that one off it.
	moved := make(chan struct{})
	go own(f, func() { close(moved) })
	<-moved
	runtime.UnlockOSThread()
}

// Goroutine returns the number that stack traces give the calling goroutine.
func Goroutine() int64 {
	var buf [64]byte
	return TraceID(buf[:runtime.Stack(buf[:], false)])
}

// TraceID returns the number of the goroutine whose stack trace this is, or 0.
func TraceID(trace []byte) int64 {
	number, _, _ := bytes.Cut(bytes.TrimPrefix(trace, []byte("goroutine ")), []byte(" "))
	id, _ := strconv.ParseInt(string(number), 10, 64) // 0 for what is not a trace
	return id
}
