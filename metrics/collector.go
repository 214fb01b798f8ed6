// Package metrics exports the statistics and timings of pools to Prometheus.
package metrics

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ringpool/ringpool/core"
)

// ErrDuplicate says that a collector already has a pool of that name.
var ErrDuplicate = errors.New("metrics: duplicate pool name")

// A Pool is a *[core.PoolOf] with any type of task.
type Pool interface {
	Stats() core.Stats
	Timings() core.Timings
}

// A Collector is a [prometheus.Collector] for any number of pools, each labelled with its name.
// It reads them when it is scraped, and so costs their tasks nothing. The zero value has no pools.
// All methods are safe for concurrent use, also once it is registered.
type Collector struct {
	mu    sync.Mutex
	pools map[string]Pool
}

// Add exports a pool under the name it has from [core.WithName], until [Collector.Remove].
// It returns [ErrDuplicate] if that name is taken.
func (c *Collector) Add(pool Pool) error {
	if v := reflect.ValueOf(pool); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("metrics: the pool is nil")
	}
	name := pool.Stats().Name
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, taken := c.pools[name]; taken {
		return fmt.Errorf("%w %q: give each pool its own with core.WithName", ErrDuplicate, name)
	}
	if c.pools == nil {
		c.pools = map[string]Pool{}
	}
	c.pools[name] = pool
	return nil
}

// Remove stops exporting the pool of that name and lets go of it. It reports whether there was one.
func (c *Collector) Remove(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, found := c.pools[name]
	delete(c.pools, name)
	return found
}

// Describe implements [prometheus.Collector].
func (c *Collector) Describe(descs chan<- *prometheus.Desc) {
	for _, f := range figures {
		descs <- f.desc
	}
	for _, desc := range []*prometheus.Desc{state, sampling, queueWait, runTime} {
		descs <- desc
	}
}

// Collect implements [prometheus.Collector].
func (c *Collector) Collect(metrics chan<- prometheus.Metric) {
	c.mu.Lock()
	pools := slices.Collect(maps.Values(c.pools))
	c.mu.Unlock()
	for _, pool := range pools {
		stats := pool.Stats()
		collectStats(metrics, stats)
		collectTimings(metrics, stats.Name, pool.Timings())
	}
}
