package metrics

import (
	"math"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ringpool/ringpool/core"
)

// A figure is one number from a pool's Stats.
type figure struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
	read func(core.Stats) float64
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("ringpool_"+name, help, append([]string{"pool"}, labels...), nil)
}

func gauge[N int | float64](name, help string, read func(core.Stats) N) figure {
	return figure{describe(name, help), prometheus.GaugeValue, func(s core.Stats) float64 { return float64(read(s)) }}
}

func counter(name, help string, read func(core.Stats) uint64) figure {
	return figure{describe(name, help), prometheus.CounterValue, func(s core.Stats) float64 { return float64(read(s)) }}
}

var figures = []figure{
	gauge("paused", "1 if the pool is paused.", func(s core.Stats) float64 { return oneIf(s.Paused) }),
	gauge("workers", "Workers now.", func(s core.Stats) int { return s.Workers }),
	gauge("workers_active", "Workers that are neither parked nor searching.", func(s core.Stats) int { return s.Active }),
	gauge("workers_core", "Workers that are kept while idle.", func(s core.Stats) int { return s.Core }),
	gauge("workers_max", "The most workers there may be.", func(s core.Stats) int { return s.Max }),
	gauge("workers_largest", "The most workers there have been.", func(s core.Stats) int { return s.LargestWorkers }),
	gauge("queue_length", "Tasks, and lanes' turns, waiting for a worker.", func(s core.Stats) int { return s.Queued }),
	gauge("queue_capacity", "How many tasks may wait: 0 with hand-off, +Inf if unbounded.", capacity),
	gauge("submitters_waiting", "Submitters waiting for room.", func(s core.Stats) int { return s.Waiting }),

	counter("tasks_accepted_total", "Submissions that returned no error.", func(s core.Stats) uint64 { return s.Accepted }),
	counter("tasks_completed_total", "Tasks that workers have finished, including those that panicked.", func(s core.Stats) uint64 { return s.Completed }),
	counter("tasks_panicked_total", "Tasks that panicked or called Goexit.", func(s core.Stats) uint64 { return s.Panicked }),
	counter("tasks_rejected_total", "Submissions refused for saturation or shutdown.", func(s core.Stats) uint64 { return s.Rejected }),
	counter("tasks_discarded_total", "Tasks accepted and then dropped or cancelled.", func(s core.Stats) uint64 { return s.Discarded }),
	counter("tasks_caller_ran_total", "Tasks left to their submitter by the policy.", func(s core.Stats) uint64 { return s.CallerRan }),
	counter("tasks_removed_total", "Tasks removed by ShutdownNow.", func(s core.Stats) uint64 { return s.Removed }),
	counter("worker_setup_failures_total", "Failed set-ups of workers.", func(s core.Stats) uint64 { return s.SetupFailures }),
}

var (
	state     = describe("state", "1 for the pool's run state, and 0 for the others.", "state")
	sampling  = describe("timing_sample_ratio", "The share of tasks that the histograms count.")
	queueWait = describe("queue_wait_seconds", "Time from submission to start, of sampled tasks.")
	runTime   = describe("run_time_seconds", "Run time of sampled tasks.")
)

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func capacity(s core.Stats) float64 {
	if s.Capacity == core.Unbounded {
		return math.Inf(1)
	}
	return float64(s.Capacity)
}

// collectStats cannot panic: the labels match their descriptions, and core refuses a name that
// is not UTF-8.
func collectStats(metrics chan<- prometheus.Metric, s core.Stats) {
	for _, f := range figures {
		metrics <- prometheus.MustNewConstMetric(f.desc, f.kind, f.read(s), s.Name)
	}
	for each := core.Running; each <= core.Terminated; each++ {
		metrics <- prometheus.MustNewConstMetric(state, prometheus.GaugeValue, oneIf(each == s.State), s.Name, each.String())
	}
}

func collectTimings(metrics chan<- prometheus.Metric, name string, t core.Timings) {
	if t.Every == 0 {
		return
	}
	metrics <- prometheus.MustNewConstMetric(sampling, prometheus.GaugeValue, 1/float64(t.Every), name)
	metrics <- histogram(queueWait, name, t.QueueWait)
	metrics <- histogram(runTime, name, t.RunTime)
}

func histogram(desc *prometheus.Desc, name string, h core.Histogram) prometheus.Metric {
	cumulative, count := make(map[float64]uint64, len(h.Buckets)), uint64(0)
	for _, bucket := range h.Buckets {
		count += bucket.Count
		cumulative[bucket.UpTo.Seconds()] = count
	}
	return prometheus.MustNewConstHistogram(desc, h.Count, h.Sum.Seconds(), cumulative, name)
}
