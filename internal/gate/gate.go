// Package gate is the "benchcmp gate" command: it measures a git revision and the working tree
// side by side, and fails if the working tree is slower.
//
// Every round runs each package's test binary once for each side, so that drift in the machine's
// speed reaches both alike. Those rounds only select suspects. A suspect is measured again and
// judged on the new samples alone, because the samples that made it a suspect are biased against it.
package gate

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/ringpool/ringpool/internal/compare"
)

const usage = `usage: benchcmp gate -base REF [flags] [PKGS]

Builds the benchmarks of PKGS (default ./...) at REF and in the working tree, runs the two
in turn, measures suspects again, and compares.
Exit status: 0 no regression, 1 regression, 2 no verdict.
`

type config struct {
	ref, bench, benchtime, cpu, tags, save string

	rounds   int
	timeout  time.Duration
	patterns []string
	compare  compare.Options
}

func parseConfig(args []string, stdout io.Writer) (c config, err error) {
	fs := flag.NewFlagSet("gate", flag.ContinueOnError)
	opts := compare.Flags(fs)
	fs.StringVar(&c.ref, "base", "", "the git `revision` to compare against (required)")
	fs.StringVar(&c.bench, "bench", ".", "run only benchmarks that match this `regexp`, as in go test")
	fs.StringVar(&c.benchtime, "benchtime", "100ms", "the `length` of one sample, as in go test: 50ms or 1000x")
	fs.StringVar(&c.cpu, "cpu", "", "a `list` of GOMAXPROCS values, as in go test")
	fs.StringVar(&c.tags, "tags", "", "a `list` of build tags, as in go test")
	fs.StringVar(&c.save, "save", "", "write both sides' raw results to this `directory`")
	fs.IntVar(&c.rounds, "rounds", 20, "samples of each benchmark on each side")
	fs.DurationVar(&c.timeout, "timeout", 10*time.Minute, "the longest that one run of a test binary may take")
	if c.patterns, err = compare.ParseArgs(fs, usage, args, stdout); err != nil {
		return c, err
	}
	if len(c.patterns) == 0 {
		c.patterns = []string{"./..."}
	}
	c.compare = *opts
	switch least := compare.SamplesNeeded(opts.Alpha / maxReruns); {
	case c.ref == "":
		return c, errors.New("gate needs -base REF, such as -base origin/main")
	case c.rounds < least:
		return c, fmt.Errorf("-rounds %d gives too few samples to decide; need at least %d", c.rounds, least)
	case !validBenchtime(c.benchtime):
		return c, fmt.Errorf("-benchtime %q is neither a duration such as 50ms nor a count such as 1000x", c.benchtime)
	case c.timeout <= 0:
		return c, fmt.Errorf("-timeout %v is not positive", c.timeout)
	}
	return c, nil
}

func validBenchtime(s string) bool {
	if count, ok := strings.CutSuffix(s, "x"); ok {
		n, err := strconv.Atoi(count)
		return err == nil && n > 0
	}
	d, err := time.ParseDuration(s)
	return err == nil && d > 0
}

// Run runs the command in the current directory, with progress on stderr and the report on stdout.
// Its error wraps [compare.ErrRegression] if the working tree is worse. However it ends, it has
// stopped its child processes and removed its temporary files.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	cfg, err := parseConfig(args, stdout)
	if err != nil {
		return err
	}
	report, err := run(ctx, cfg, stderr)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return err
	}
	return report.Conclude(stdout)
}

func run(ctx context.Context, cfg config, log io.Writer) (*compare.Report, error) {
	tmp, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err := tmp.remove(); err != nil {
			fmt.Fprintln(log, "benchcmp: cleaning up:", err)
		}
	}()
	trees, err := prepareTrees(ctx, tmp, cfg.ref)
	if err != nil {
		return nil, err
	}
	if cfg.save != "" {
		if err := os.MkdirAll(cfg.save, 0o777); err != nil {
			return nil, fmt.Errorf("-save: %w", err)
		}
	}
	pkgs, err := build(ctx, cfg, trees, log)
	if err != nil {
		return nil, err
	}
	m := &meter{
		config: cfg,
		names:  [2]string{trees[base].name, trees[head].name},
		log:    log,
		sample: func(ctx context.Context, side int, j job) ([]byte, error) {
			return pkgs[j.pkg][side].run(ctx, cfg, j.pattern)
		},
	}
	report, err := m.decide(ctx, firstJobs(pkgs, cfg.bench))
	return report, errors.Join(err, m.saveResults())
}
