package bench

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// A trial is one lap of one contender: its tasks, its stopwatch and its figures.
type trial struct {
	tasks   *Tasks
	n       int              // the tasks that are timed
	ran     func(i int) bool // whether task i must have run by the end; nil if all must
	collect bool             // collect garbage before starting the clock

	began    time.Time
	beganCPU time.Duration
	beganMem runtime.MemStats

	wall   time.Duration // from start to stop
	idle   time.Duration // the part of wall that the driver spent waiting on purpose
	values map[string]float64
	err    error // a failure to read the processor time
}

// start begins the timed part of the trial.
func (t *trial) start() {
	if t.collect {
		runtime.GC()
	}
	runtime.ReadMemStats(&t.beganMem)
	t.beganCPU = t.cpu()
	t.began = time.Now()
}

// stop ends the timed part and records the figures that every workload has.
func (t *trial) stop() {
	t.wall = time.Since(t.began)
	cpu := t.cpu() - t.beganCPU
	var mem runtime.MemStats
	runtime.ReadMemStats(&mem)
	n := float64(t.n)
	t.values[UnitTime] = float64(t.wall-t.idle) / n
	t.values[UnitCPU] = float64(cpu) / n
	t.values[UnitAllocs] = float64(mem.Mallocs-t.beganMem.Mallocs) / n
	t.values[UnitBytes] = float64(mem.TotalAlloc-t.beganMem.TotalAlloc) / n
}

func (t *trial) cpu() time.Duration {
	d, err := processCPU()
	t.err = cmp.Or(t.err, err)
	return d
}

// rest sleeps for d, off the clock. Processor time is still counted.
func (t *trial) rest(d time.Duration) {
	began := time.Now()
	time.Sleep(d)
	t.idle += time.Since(began)
}

// watchPeak samples the memory in use until the returned function is called, which records the peak.
func (t *trial) watchPeak() (stop func()) {
	debug.FreeOSMemory() // every contender pays for its own page faults
	base := memoryInUse()
	quit, done := make(chan struct{}), make(chan struct{})
	peak := base
	go func() {
		defer close(done)
		tick := time.NewTicker(2 * time.Millisecond)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
				peak = max(peak, memoryInUse())
			case <-quit:
				return
			}
		}
	}()
	return func() {
		close(quit)
		<-done
		t.values[UnitPeak] = max(peak, memoryInUse()) - base
	}
}

// memoryInUse returns the bytes of goroutine stacks and of heap objects, live or not yet swept.
func memoryInUse() float64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
	}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// memoryLive returns the bytes in use once garbage is gone. It takes two collections to empty a
// sync.Pool, and the pause between them lets the runtime drop stopped timers.
func memoryLive() float64 {
	runtime.GC()
	time.Sleep(time.Millisecond)
	runtime.GC()
	return memoryInUse()
}
