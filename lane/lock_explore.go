//go:build explore

package lane

import "github.com/ringpool/ringpool/internal/shim"

// lock does not spin for the schedule explorer, as a failed try changes nothing.
func (l *lane[K]) lock(m *shim.Mutex) { m.Lock() }
