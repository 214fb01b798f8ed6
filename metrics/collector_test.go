package metrics_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/metrics"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// addSleeper adds a pool whose tasks are times to sleep.
func addSleeper(t *testing.T, c *metrics.Collector, opts ...core.Option) *core.PoolOf[time.Duration] {
	t.Helper()
	pool, err := core.NewOf(time.Sleep, opts...)
	check(t, err)
	t.Cleanup(pool.Shutdown)
	check(t, c.Add(pool))
	return pool
}

// scrape returns the text that a server would get, from a registry that checks every metric.
func scrape(t *testing.T, c *metrics.Collector) string {
	t.Helper()
	registry, response := prometheus.NewPedanticRegistry(), httptest.NewRecorder()
	registry.MustRegister(c)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	if response.Code != http.StatusOK {
		t.Errorf("status %d: %s", response.Code, response.Body)
	}
	return response.Body.String()
}

func wantLines(t *testing.T, text string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(text, "\nringpool_"+line+"\n") {
			t.Errorf("no line ringpool_%s", line)
		}
	}
}

// A reading is a pool that always says the same.
type reading core.Stats

func (r reading) Stats() core.Stats   { return core.Stats(r) }
func (reading) Timings() core.Timings { return core.Timings{} }

func TestEveryFigureOfStatsHasItsOwnMetric(t *testing.T) {
	names := map[string]string{
		"Core": "workers_core", "Max": "workers_max", "Capacity": "queue_capacity", "Workers": "workers",
		"Active": "workers_active", "LargestWorkers": "workers_largest", "Queued": "queue_length", "Waiting": "submitters_waiting",
		"Accepted": "tasks_accepted_total", "Completed": "tasks_completed_total", "Panicked": "tasks_panicked_total",
		"Rejected": "tasks_rejected_total", "Discarded": "tasks_discarded_total", "CallerRan": "tasks_caller_ran_total",
		"Removed": "tasks_removed_total", "SetupFailures": "worker_setup_failures_total",
	}
	stats := reading{Name: "p", State: core.Stopping, Paused: true}
	lines := []string{`paused{pool="p"} 1`, `state{pool="p",state="Stopping"} 1`, `state{pool="p",state="Running"} 0`}
	for field, value := range reflect.ValueOf(&stats).Elem().Fields() {
		if value.IsZero() {
			value.Set(reflect.ValueOf(100 + len(lines)).Convert(field.Type))
			lines = append(lines, fmt.Sprintf(`%s{pool="p"} %v`, names[field.Name], value))
		}
	}
	var c metrics.Collector
	check(t, c.Add(stats))
	wantLines(t, scrape(t, &c), lines...)
}

func TestTimingsBecomeCumulativeHistogramsInSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c metrics.Collector
		pool := addSleeper(t, &c, core.WithName("p"), core.Single(), core.WithTiming(1))
		addSleeper(t, &c, core.WithName("untimed"), core.WithQueue(core.Unbounded))
		for _, d := range []time.Duration{time.Second, 2 * time.Second, time.Hour} {
			check(t, pool.Execute(d))
		}
		check(t, pool.Close())
		text := scrape(t, &c)
		wantLines(t, text,
			`run_time_seconds_bucket{pool="p",le="0.536870912"} 0`,
			`run_time_seconds_bucket{pool="p",le="1.073741824"} 1`,
			`run_time_seconds_bucket{pool="p",le="137.438953472"} 2`,
			`run_time_seconds_bucket{pool="p",le="+Inf"} 3`,
			`run_time_seconds_sum{pool="p"} 3603`,
			`queue_wait_seconds_sum{pool="p"} 4`,
			`timing_sample_ratio{pool="p"} 1`,
			`tasks_completed_total{pool="p"} 3`,
			`queue_capacity{pool="untimed"} +Inf`)
		if strings.Contains(text, `_count{pool="untimed"}`) {
			t.Error("a pool without timing has a histogram")
		}
	})
}

func TestPromlintFindsNothing(t *testing.T) {
	var c metrics.Collector
	addSleeper(t, &c, core.WithTiming(16))
	problems, err := testutil.CollectAndLint(&c)
	if err != nil || len(problems) > 0 || testutil.CollectAndCount(&c) == 0 {
		t.Errorf("got problems %v and error %v in %d metrics", problems, err, testutil.CollectAndCount(&c))
	}
}

func TestANameStaysText(t *testing.T) {
	var c metrics.Collector
	addSleeper(t, &c, core.WithName("a\"} 7\nb\\"))
	wantLines(t, scrape(t, &c), `workers{pool="a\"} 7\nb\\"} 0`)
}

func TestANameIsTakenUntilItIsRemoved(t *testing.T) {
	var c metrics.Collector
	addSleeper(t, &c, core.WithName("p"))
	other, err := core.New(core.WithName("p"), core.Fixed(7))
	check(t, err)
	defer other.Shutdown()
	if err := c.Add(other); !errors.Is(err, metrics.ErrDuplicate) {
		t.Errorf("got %v, want ErrDuplicate", err)
	}
	if !c.Remove("p") || c.Remove("p") || scrape(t, &c) != "" {
		t.Error("the pool was not removed exactly once")
	}
	check(t, c.Add(other))
	wantLines(t, scrape(t, &c), `workers_max{pool="p"} 7`)
}

func TestANilPoolIsRefused(t *testing.T) {
	var c metrics.Collector
	if c.Add(nil) == nil || c.Add((*core.Pool)(nil)) == nil {
		t.Error("a nil pool was added")
	}
}

func TestPoolsComeAndGoDuringScrapes(t *testing.T) {
	var c metrics.Collector
	addSleeper(t, &c, core.WithName("steady"))
	var wg sync.WaitGroup
	wg.Go(func() {
		for range 20 {
			wantLines(t, scrape(t, &c), `workers{pool="steady"} 0`)
		}
	})
	for range 200 {
		check(t, addSleeper(t, &c, core.WithName("passing"), core.WithTiming(1)).Execute(0))
		c.Remove("passing")
	}
	wg.Wait()
}
