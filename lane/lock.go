//go:build !explore

package lane

import "github.com/ringpool/ringpool/internal/shim"

// The pauses between tries for a lock double from the first to the last.
const (
	firstPauseNanos = 50
	lastPauseNanos  = 3200
)

// lock takes one of the lane's mutexes, which are seldom held for longer than a cache miss.
// Lock alone would park at once if any goroutine were waiting for this processor, and a runner
// that parks is then woken into the run queue of a busy one, which halves the lane's throughput.
func (l *lane[K]) lock(m *shim.Mutex) {
	if !m.TryLock() {
		lockSlow(m, l.parallel)
	}
}

func lockSlow(m *shim.Mutex, parallel bool) {
	for pause := firstPauseNanos; parallel && pause <= lastPauseNanos; pause *= 2 {
		if shim.Spin(pause); m.TryLock() {
			return
		}
	}
	m.Lock()
}
