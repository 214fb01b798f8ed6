package core

import (
	"math"
	"math/bits"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// Timings holds what [WithTiming] has sampled.
type Timings struct {
	// Every says that about one task in Every is sampled. It is 0 if timing is off.
	Every int `json:"every"`
	// QueueWait runs from the submission, so it includes any wait for room. It leaves out
	// lanes' tasks.
	QueueWait Histogram `json:"queue_wait"`
	RunTime   Histogram `json:"run_time"`
}

// A Histogram counts durations in buckets that double in width, from 128 ns to over 2 minutes.
type Histogram struct {
	Count   uint64        `json:"count"`
	Sum     time.Duration `json:"sum_ns"`
	Buckets []Bucket      `json:"buckets"` // Count includes what is above the last
}

// A Bucket counts the durations up to and including UpTo, and above the previous bucket's.
type Bucket struct {
	UpTo  time.Duration `json:"up_to_ns"`
	Count uint64        `json:"count"`
}

// Timings returns the histograms of queue wait and run time.
func (p *PoolOf[T]) Timings() Timings {
	if p.timing == nil {
		return Timings{}
	}
	return Timings{Every: p.sampleEvery, QueueWait: p.timing.wait.read(), RunTime: p.timing.run.read()}
}

const (
	firstBucketBits = 7
	buckets         = 31
)

type histogram struct {
	// Each only rises. The last count is for what is above every bucket.
	counts [buckets + 1]shim.Uint64
	sum    shim.Int64
}

func (h *histogram) add(d time.Duration) {
	h.counts[min(bits.Len64(uint64(max(d-1, 0))>>firstBucketBits), buckets)].Add(1)
	h.sum.Add(int64(d))
}

func (h *histogram) read() Histogram {
	out := Histogram{Count: h.counts[buckets].Load(), Sum: time.Duration(h.sum.Load()), Buckets: make([]Bucket, buckets)}
	for i := range out.Buckets {
		out.Buckets[i] = Bucket{UpTo: 1 << (firstBucketBits + i), Count: h.counts[i].Load()}
		out.Count += out.Buckets[i].Count
	}
	return out
}

type timing struct {
	threshold uint64
	_         cpu.CacheLinePad
	wait, run histogram
}

func newTiming(every int) *timing { return &timing{threshold: math.MaxUint64 / uint64(every)} }

// samples reports whether to time the nth task. Multiplying by the golden ratio spreads the
// chosen tasks evenly without falling into step with a periodic workload.
func (t *timing) samples(n uint64) bool { return n*0x9E3779B97F4A7C15 <= t.threshold }

func (t *timing) record(pr *probe, began, ended time.Duration) {
	if pr.submitted >= 0 {
		t.wait.add(began - pr.submitted)
	}
	t.run.add(ended - began)
}

// A probe rides in a sampled item's job field, so that other items pay nothing for timing.
type probe struct {
	seam.Body // never called
	job       seam.Job
	inner     *seam.Job
	submitted time.Duration // negative if unknown
}

// sample stamps the next item to be accepted, if it is one to time.
func (p *PoolOf[T]) sample(it item[T]) item[T] {
	it, _ = it.unstamp()
	n := p.queue.Offered()
	if !p.queueing(p.config.Load()) {
		n += p.counts.direct.Load() // the queue may not move at all
	}
	if p.timing.samples(n) {
		return it.stamped(p.now())
	}
	return it
}

func (it item[T]) stamped(submitted time.Duration) item[T] {
	pr := &probe{inner: it.job, submitted: submitted}
	pr.job.Body, it.job = pr, &pr.job
	return it
}

// unstamp returns the item as it was submitted, and its probe if it has one.
func (it item[T]) unstamp() (item[T], *probe) {
	if it.job != nil {
		if pr, ok := it.job.Body.(*probe); ok {
			it.job = pr.inner
			return it, pr
		}
	}
	return it, nil
}
