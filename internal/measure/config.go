// Package measure runs chosen workloads with their contenders interleaved, and writes the results
// in Go's standard benchmark format.
package measure

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ringpool/ringpool/bench"
)

// maxProcs keeps a mistyped -procs from exhausting memory: the runtime allocates for each P.
const maxProcs = 1024

const (
	usualRounds = 6 // unless the user or the workload says otherwise
	quickRounds = 2 // the most that a workload may ask for itself in the quick run, to end within a minute
)

// UsualTime is the default length of a calibrated run.
const UsualTime = 40 * time.Millisecond

// A Config says what to measure and for how long.
type Config struct {
	Workloads  string        // regular expression; if empty, All decides
	Contenders string        // regular expression
	All        bool          // every workload, rather than the quick ones
	Rounds     int           // 0 for the default
	Time       time.Duration // of one calibrated run
	Procs      string        // GOMAXPROCS values with commas between; empty for the current one
	CPUProfile string        // file name
	List       bool          // name the workloads instead of running them
}

// Register adds a flag for each field to fs. The fields' values become the defaults.
func (c *Config) Register(fs *flag.FlagSet) {
	fs.StringVar(&c.Workloads, "w", c.Workloads, "run the workloads, quick or not, whose names match `regexp`")
	fs.StringVar(&c.Contenders, "c", c.Contenders, "run only the contenders whose names match `regexp`")
	fs.BoolVar(&c.All, "all", c.All, "run every workload, not only the quick ones")
	fs.IntVar(&c.Rounds, "rounds", c.Rounds, fmt.Sprintf("runs of each contender (default %d, or fewer where a run takes seconds)", usualRounds))
	fs.DurationVar(&c.Time, "time", c.Time, "length of one run, where the workload has no fixed size")
	fs.StringVar(&c.Procs, "procs", c.Procs, "repeat at each GOMAXPROCS in `list`, such as 1,2,8")
	fs.StringVar(&c.CPUProfile, "cpuprofile", c.CPUProfile, "write a CPU profile to `file`")
	fs.BoolVar(&c.List, "list", c.List, "list the chosen workloads and their contenders, and run nothing")
}

// Args returns the command line that gives c to another process.
func (c Config) Args() []string {
	fs := flag.NewFlagSet("", flag.ContinueOnError)
	c.Register(fs)
	var args []string
	fs.VisitAll(func(f *flag.Flag) { args = append(args, "-"+f.Name+"="+f.Value.String()) })
	return args
}

func (c Config) check() error {
	if c.Rounds < 0 {
		return fmt.Errorf("-rounds must not be negative, got %d", c.Rounds)
	}
	if c.Time <= 0 {
		return fmt.Errorf("-time must be positive, got %v", c.Time)
	}
	return nil
}

// quick reports that c asks for the quick workloads alone.
func (c Config) quick() bool { return !c.All && c.Workloads == "" }

func (c Config) rounds(w bench.Workload) int {
	if c.quick() {
		w.Rounds = min(w.Rounds, quickRounds)
	}
	return cmp.Or(c.Rounds, w.Rounds, usualRounds)
}

// sweep returns the GOMAXPROCS values to run at.
func (c Config) sweep(current int) ([]int, error) {
	if c.Procs == "" {
		return []int{current}, nil
	}
	var sweep []int
	for field := range strings.SplitSeq(c.Procs, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || n < 1 || n > maxProcs {
			return nil, fmt.Errorf("-procs: %q is not a number from 1 to %d", field, maxProcs)
		}
		sweep = append(sweep, n)
	}
	slices.Sort(sweep)
	return slices.Compact(sweep), nil
}

// choose returns the workloads that c selects, each with only the contenders that c selects.
func (c Config) choose(catalogue []bench.Workload) ([]bench.Workload, error) {
	workloads, err := regexp.Compile(c.Workloads)
	if err != nil {
		return nil, fmt.Errorf("-w: %w", err)
	}
	contenders, err := regexp.Compile(c.Contenders)
	if err != nil {
		return nil, fmt.Errorf("-c: %w", err)
	}
	var chosen []bench.Workload
	for _, w := range catalogue {
		w.Contenders = slices.DeleteFunc(slices.Clone(w.Contenders), func(c bench.Contender) bool {
			return !contenders.MatchString(c.Name)
		})
		if workloads.MatchString(w.Name) && (w.Quick || !c.quick()) && len(w.Contenders) > 0 {
			chosen = append(chosen, w)
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("-w and -c select nothing; -list -all shows the names")
	}
	return chosen, nil
}
