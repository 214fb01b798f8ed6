// Package suite is the two benchcmp commands that measure ringpool: run and report.
package suite

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/internal/measure"
	"github.com/ringpool/ringpool/internal/results"
)

// Run is benchcmp run: it measures ringpool beside the baselines and prints the tables.
// After -h it returns [flag.ErrHelp].
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	config := measure.Config{Time: measure.UsualTime}
	fs := flag.NewFlagSet("benchcmp run", flag.ContinueOnError)
	config.Register(fs)
	peers := fs.Bool("peers", false, "include the libraries in bench/peers; needs a checkout of ringpool")
	save := fs.String("o", "", "also save the results to `file`, in Go's benchmark format")
	if err := parse(fs, args, stderr); err != nil {
		return err
	}

	measureTo := func(out io.Writer) error {
		if *peers {
			return measureWithPeers(ctx, config, out, stderr)
		}
		return measure.Run(ctx, config, bench.Workloads(), out, stderr)
	}
	if config.List {
		return measureTo(stdout)
	}
	var raw bytes.Buffer
	if err := measureTo(&raw); err != nil {
		return err
	}
	set, err := results.Read(raw.Bytes(), "results", bench.Workloads())
	if err != nil {
		return err
	}
	if err := set.WriteText(stdout); err != nil || *save == "" {
		return err
	}
	return os.WriteFile(*save, raw.Bytes(), 0o666)
}

// parse parses a command line that has only flags. It prints the usage when asked, and leaves
// printing an error to the caller.
func parse(fs *flag.FlagSet, args []string, stderr io.Writer) error {
	fs.SetOutput(io.Discard)
	err := fs.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fs.SetOutput(stderr)
		fs.Usage()
	}
	if err == nil && fs.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; -w selects workloads", fs.Arg(0))
	}
	return err
}
