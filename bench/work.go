package bench

import (
	"crypto/sha256"
	"runtime"
	"time"
)

// input is only read, so every core can cache it.
var input [256 << 10]byte

// hash is a task that keeps a core busy: SHA-256 of size bytes.
func hash(size int) func(int) {
	return func(int) { sha256.Sum256(input[:size]) }
}

func sleep(d time.Duration) func(int) {
	return func(int) { time.Sleep(d) }
}

// either is a task that does special if it is picked, and otherwise usual.
func either(picked func(i int) bool, special, usual func(int)) func(int) {
	return func(i int) {
		if picked(i) {
			special(i)
		} else {
			usual(i)
		}
	}
}

func every(n int) func(int) bool {
	return func(i int) bool { return i%n == 0 }
}

// garbageSize is a variable so that the compiler cannot keep the slice on the stack.
var garbageSize = 256

func makeGarbage(int) { runtime.KeepAlive(make([]byte, garbageSize)) }

// sized is the usual shape: the given workers and ringpool's default queue.
func sized(workers int) Shape { return Shape{Workers: workers, Queue: 1024} }
