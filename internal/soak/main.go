// Command soak runs random pools for a long time and checks that they keep their promise.
//
//	go run ./internal/soak -duration 1m
//	go run ./internal/soak -tasks 1000000000
//
// It builds itself plainly, with the race detector and for 386, and runs each build at
// GOMAXPROCS 1, 2 and 16. A run is a series of rounds. Each round makes a pool from its seed,
// loads it with plain tasks, batches, futures, groups, timers and lanes, some of which panic or
// call Goexit, and meanwhile resizes it, pauses it and shuts it down. The command fails if a
// task is lost or runs twice, a limit is exceeded, the statistics do not add up, a goroutine is
// left, the heap grows or a round hangs. A third of the rounds have only plain tasks and a long
// queue, and those run most of the total.
//
// A failure names its round's seed. That fixes the round's settings and submissions, though not
// the schedule or which tasks crash.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const self = "github.com/ringpool/ringpool/internal/soak"

// A build is one way to compile the soak. Its share of the time favours those that run more tasks.
type build struct {
	flags, env []string
	share      int
}

var (
	builds = map[string]build{
		"plain": {share: 3},
		"race":  {flags: []string{"-race"}, share: 1},
		"386":   {env: []string{"GOARCH=386"}, share: 1},
	}
	procCounts = []int{1, 2, 16}
)

type options struct {
	duration    time.Duration
	tasks, seed uint64
	builds      []string
}

func main() {
	var o options
	flag.DurationVar(&o.duration, "duration", 30*time.Second, "time for one pass over all builds and GOMAXPROCS values, apart from building")
	flag.Uint64Var(&o.tasks, "tasks", 0, "repeat passes until this many tasks have run")
	flag.Uint64Var(&o.seed, "seed", rand.Uint64N(1<<48), "seed of the first round; each later one has the next")
	names := flag.String("builds", "plain,race,386", "the builds to run")
	here := flag.Bool("here", false, "soak in this process only, and print the result as JSON")
	flag.Parse()
	o.builds = strings.Split(*names, ",")

	err := o.check(flag.Args())
	if err == nil && *here {
		var r result
		if r, err = soak(o.seed, o.duration); err == nil {
			err = json.NewEncoder(os.Stdout).Encode(r)
		}
	} else if err == nil {
		err = o.runAll(os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func (o options) check(args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q", args[0])
	}
	if o.duration <= 0 {
		return fmt.Errorf("duration %v is not positive", o.duration)
	}
	for _, name := range o.builds {
		if _, ok := builds[name]; !ok {
			return fmt.Errorf("build %q is not one of %v", name, slices.Sorted(maps.Keys(builds)))
		}
	}
	return nil
}

func (o options) runAll(out io.Writer) (err error) {
	dir, err := os.MkdirTemp("", "soak")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	binary := func(name string) string { return filepath.Join(dir, name+".exe") } // a suffix that every system runs
	shares := 0
	for _, name := range o.builds {
		b := builds[name]
		shares += b.share * len(procCounts)
		if _, err := output(b.env, "go", slices.Concat([]string{"build", "-o", binary(name)}, b.flags, []string{self})...); err != nil {
			return fmt.Errorf("building %s: %w", name, err)
		}
	}

	fmt.Fprintf(out, "seed %d\n%-6s %10s %8s %13s %16s\n", o.seed, "build", "GOMAXPROCS", "rounds", "tasks", "heap growth, KiB")
	var total result
	for start := time.Now(); ; {
		for _, name := range o.builds {
			for _, procs := range procCounts {
				r, err := runOne(binary(name), procs, o.seed+total.Rounds, o.duration/time.Duration(shares)*time.Duration(builds[name].share))
				if err != nil {
					return fmt.Errorf("build %s at GOMAXPROCS %d: %w", name, procs, err)
				}
				fmt.Fprintf(out, "%-6s %10d %8d %13d %16d\n", name, procs, r.Rounds, r.Tasks, r.HeapGrowth>>10)
				total.Rounds, total.Tasks, total.Crashes = total.Rounds+r.Rounds, total.Tasks+r.Tasks, total.Crashes+r.Crashes
			}
		}
		if total.Tasks >= o.tasks {
			fmt.Fprintf(out, "ok: %d tasks ran, of which %d crashed on purpose, on %d pools in %v\n",
				total.Tasks, total.Crashes, total.Rounds, time.Since(start).Round(time.Second))
			return nil
		}
	}
}

func runOne(binary string, procs int, seed uint64, d time.Duration) (r result, err error) {
	env := []string{fmt.Sprint("GOMAXPROCS=", procs), "GORACE=halt_on_error=1 atexit_sleep_ms=0"}
	text, err := output(env, binary, "-here", "-seed", fmt.Sprint(seed), "-duration", max(d, 1).String())
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(text, &r)
	return r, err
}

func output(env []string, program string, args ...string) ([]byte, error) {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	return cmd.Output()
}
