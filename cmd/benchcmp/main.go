// Benchcmp runs ringpool's benchmarks, and compares and gates the benchmarks of any Go repository.
//
// Usage:
//
//	benchcmp [run] [flags]
//	benchcmp compare [flags] OLD NEW
//	benchcmp gate -base REF [flags] [PKGS]
//	benchcmp report [flags]
//
// The exit status is 0 for success, 1 for a regression, 2 for bad input or any other failure, and
// 130 after an interrupt.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/ringpool/ringpool/internal/compare"
	"github.com/ringpool/ringpool/internal/gate"
	"github.com/ringpool/ringpool/internal/suite"
)

const usage = `usage: benchcmp COMMAND [flags]

  run                    time ringpool beside the baselines (the default)
  compare OLD NEW        compare two files of "go test -bench" output
  gate -base REF [PKGS]  measure REF and the working tree in turn, and compare them
  report                 rewrite RESULTS.md and its charts

"benchcmp COMMAND -h" lists a command's flags.
Exit status: 0 success, 1 regression, 2 bad input or no verdict, 130 interrupted.
`

var errInterrupted = errors.New("interrupted")

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	err := dispatch(ctx, args, stdin, stdout, stderr)
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	fmt.Fprintln(stderr, "benchcmp:", err)
	switch {
	case errors.Is(err, compare.ErrRegression):
		return 1
	case errors.Is(err, errInterrupted):
		return 130
	}
	return 2
}

func dispatch(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	name := "run"
	if len(args) > 0 && (!strings.HasPrefix(args[0], "-") || isHelp(args[0])) {
		name, args = args[0], args[1:]
	}
	var command func(context.Context, []string, io.Writer, io.Writer) error
	switch {
	case name == "compare":
		// It has nothing to clean up and may be blocked on its input, so a signal simply ends it.
		return compare.Run(args, stdin, stdout)
	case name == "gate":
		command = gate.Run
	case name == "run":
		command = suite.Run
	case name == "report":
		command = suite.Report
	case name == "help" && len(args) > 0:
		return dispatch(ctx, []string{args[0], "-h"}, stdin, stdout, stderr)
	case isHelp(name):
		_, err := io.WriteString(stdout, usage)
		return err
	default:
		return fmt.Errorf("unknown command %q\n\n%s", name, strings.TrimSpace(usage))
	}

	// A closed terminal or pipe must not skip the clean-up any more than Ctrl-C does.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	err := command(ctx, args, stdout, stderr)
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

func isHelp(arg string) bool {
	return arg == "help" || arg == "-h" || arg == "-help" || arg == "--help"
}
