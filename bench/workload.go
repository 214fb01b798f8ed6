package bench

import "time"

// The units that a [Result] may hold. An op is a task.
const (
	UnitTime     = "ns/op"         // elapsed time
	UnitCPU      = "cpu-ns/op"     // processor time of the whole process, user and system
	UnitAllocs   = "allocs/op"     // heap allocations
	UnitBytes    = "B/op"          // heap bytes allocated
	UnitPeak     = "peak-B"        // most heap and stack in use at once, above the start
	UnitRetained = "retained-B/op" // heap and stack still in use after a collection
	UnitP50      = "p50-ns"        // median latency
	UnitP99      = "p99-ns"        // 99th percentile of latency
	UnitP999     = "p99.9-ns"      // 99.9th percentile of latency
)

// A Workload is one job and the contenders that do it.
type Workload struct {
	Name    string
	About   string // one sentence on what is timed
	Section string // the heading it is listed under
	Unit    string // the figure by which contenders are ranked
	Quick   bool   // part of benchcmp's default run

	// Tasks is the size of a run, or 0 if the size may be calibrated to a duration.
	Tasks int
	// Rounds, if not 0, replaces the default number of rounds, because a run takes seconds.
	Rounds int
	// Procs, if not 0, is the GOMAXPROCS that the workload sets for itself.
	Procs int

	Contenders []Contender
	Targets    []Target
}

// A Shape gives the sizes of a pool.
type Shape struct {
	Workers int
	Queue   int  // tasks that may wait; 0 is a direct hand-off
	Cold    bool // start no worker ahead of the first task, if the library has the choice

	Limit int             // for [Limit]
	Key   func(i int) int // for [Keyed] and [Priority]
	Delay time.Duration   // for [Cancel] and [Delay]
}

// A Contender is one way of doing a workload.
type Contender struct {
	Name string
	Role Role

	tasks int // overrides Workload.Tasks
	run   func(*trial) error
}

// A Role says how a contender's figures are used.
type Role int

// The roles.
const (
	Peer      Role = iota // another project's library
	Baseline              // a pool written here from the standard library
	Subject               // ringpool
	Reference             // shown for scale, but not a rival: it does a different job
)

// Names of contenders that reports single out.
const (
	Ringpool  = "ringpool"  // the subject with default settings
	Goroutine = "goroutine" // a go statement for each task
	Ideal     = "ideal"     // the work alone, divided by the cores
)

// Values of [Target.Against] that stand for the best of several contenders.
const (
	BestBaseline = "best baseline"
	BestLibrary  = "best library"
	BestRival    = "best rival" // baseline or library
)

// A Target is a figure that ringpool aims for. Lower is better in every unit.
type Target struct {
	Subject string // the contender that aims for it
	Unit    string
	// Against names the contender to compare with, or the best of a role. It may be empty
	// if Speedup is 0.
	Against string
	// Speedup, if not 0, is the least ratio of Against's figure to Subject's.
	Speedup float64
	// AtMost, if Speedup is 0, is the most by which Subject's figure may exceed Against's, or zero.
	AtMost float64
}

// faster is a target for the workload's own unit.
func faster(speedup float64, against string) Target {
	return Target{Speedup: speedup, Against: against}
}

func atMost(limit float64, unit string) Target { return Target{AtMost: limit, Unit: unit} }

func (t Target) in(unit string) Target    { t.Unit = unit; return t }
func (t Target) by(subject string) Target { t.Subject = subject; return t }
func (t Target) over(other string) Target { t.Against = other; return t }
