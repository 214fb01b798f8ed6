package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/ringpool/ringpool/bench"
)

// Run measures the workloads that c selects from catalogue. It writes results to out, and a line for
// each workload to progress. With c.List it writes the selection to out instead.
func Run(ctx context.Context, c Config, catalogue []bench.Workload, out, progress io.Writer) (err error) {
	sweep, sweepErr := c.sweep(runtime.GOMAXPROCS(0))
	chosen, chooseErr := c.choose(catalogue)
	if err := errors.Join(c.check(), sweepErr, chooseErr); err != nil {
		return err
	}
	if c.List {
		return list(out, chosen)
	}
	if c.CPUProfile != "" {
		file, createErr := os.Create(c.CPUProfile)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	results := newWriter(out, c)
	began := time.Now()
	for i, w := range chosen {
		for _, procs := range sweep {
			fmt.Fprintf(progress, "[%d/%d] %3.0fs  %s, GOMAXPROCS %d\n", i+1, len(chosen), time.Since(began).Seconds(), w.Name, procs)
			runtime.GOMAXPROCS(procs)
			if err := interleave(ctx, c, w, results); err != nil {
				return err
			}
			if w.Procs != 0 {
				break // it sets its own, so the sweep would repeat it
			}
		}
	}
	return results.close()
}

// interleave runs every contender once a round. Each round starts one contender later than the last,
// so that drift in the machine's speed falls on all alike.
func interleave(ctx context.Context, c Config, w bench.Workload, results *writer) (err error) {
	runner := bench.NewRunner(w)
	sizes := make([]int, len(w.Contenders))
	for i, contender := range w.Contenders {
		if sizes[i], err = runner.Size(ctx, contender, c.Time); err != nil {
			return err
		}
	}
	for round := range c.rounds(w) {
		for turn := range w.Contenders {
			i := (round + turn) % len(w.Contenders)
			result, err := runner.Run(ctx, w.Contenders[i], sizes[i])
			if err != nil {
				return err
			}
			if err := results.write(Name(w.Name, w.Contenders[i].Name, runtime.GOMAXPROCS(0)), result); err != nil {
				return err
			}
		}
	}
	return nil
}

func list(out io.Writer, workloads []bench.Workload) error {
	for _, w := range workloads {
		var names []string
		for _, c := range w.Contenders {
			names = append(names, c.Name)
		}
		if _, err := fmt.Fprintf(out, "%s\n    %s\n    %s\n", w.Name, w.About, strings.Join(names, " ")); err != nil {
			return err
		}
	}
	return nil
}
