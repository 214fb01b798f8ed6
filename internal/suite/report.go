package suite

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/internal/measure"
	"github.com/ringpool/ringpool/internal/report"
	"github.com/ringpool/ringpool/internal/results"
)

// Report is benchcmp report: it measures every workload beside the baselines and the peers, and
// rewrites RESULTS.md, its charts and its raw results. After -h it returns [flag.ErrHelp].
func Report(ctx context.Context, args []string, stdout, stderr io.Writer) (err error) {
	config := measure.Config{All: true, Time: measure.UsualTime}
	fs := flag.NewFlagSet("benchcmp report", flag.ContinueOnError)
	config.Register(fs)
	dir := fs.String("dir", "", "write under `directory` rather than the root of the checkout")
	render := fs.Bool("render", false, "measure nothing: rebuild the page and charts from the saved "+report.RawFile)
	if err := parse(fs, args, stderr); err != nil {
		return err
	}
	if config.List {
		return measureWithPeers(ctx, config, stdout, stderr)
	}
	if *dir == "" {
		if *dir, err = checkout(ctx); err != nil {
			return err
		}
	}

	rawPath := filepath.Join(*dir, report.RawFile)
	if !*render {
		if err := record(ctx, config, rawPath, stderr); err != nil {
			return err
		}
	}
	raw, err := os.ReadFile(rawPath)
	if err != nil {
		return err
	}
	set, err := results.Read(raw, rawPath, bench.Workloads())
	if err != nil {
		return err
	}
	if err := report.Write(*dir, set); err != nil {
		return err
	}
	_, err = fmt.Fprintln(stdout, "wrote", filepath.Join(*dir, report.PageFile))
	return err
}

// record measures the checkout and saves the results, headed by its commit. A run that fails
// leaves the last results in place.
func record(ctx context.Context, config measure.Config, path string, progress io.Writer) error {
	root, err := checkout(ctx)
	if err != nil {
		return err
	}
	commit, commitErr := output(ctx, root, "git", "rev-parse", "HEAD")
	changes, statusErr := output(ctx, root, "git", "status", "--porcelain", "--",
		":!"+report.PageFile, ":!"+report.RawFile, ":!"+report.ChartDir)
	if err := errors.Join(commitErr, statusErr, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	var raw bytes.Buffer
	fmt.Fprintf(&raw, "commit: %s\ndirty: %t\n", commit, changes != "")
	if err := measureWithPeers(ctx, config, &raw, progress); err != nil {
		return err
	}
	return os.WriteFile(path, raw.Bytes(), 0o666)
}
