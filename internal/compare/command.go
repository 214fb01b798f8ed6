package compare

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/ringpool/ringpool/internal/benchfile"
	"golang.org/x/perf/benchproc"
)

const usage = `usage: benchcmp compare [flags] OLD NEW

Compares two files of "go test -bench" output, plain or -json. "-" is standard input.
Exit status: 0 no regression, 1 regression, 2 bad input or too few samples.
`

// Run is the "benchcmp compare" command. Its error wraps [ErrRegression] if NEW is worse than OLD.
func Run(args []string, stdin io.Reader, stdout io.Writer) error {
	fs := flag.NewFlagSet("compare", flag.ContinueOnError)
	opts := Flags(fs)
	var read benchfile.Options
	fs.BoolVar(&read.AllowUnfinished, "allow-unfinished", false, `accept results that no "PASS" or "ok" line closes`)
	fs.Func("filter", "keep only results that match this benchstat `query`, such as .name:Parse", func(s string) (err error) {
		read.Filter, err = benchproc.NewFilter(s)
		return err
	})
	names, err := ParseArgs(fs, usage, args, stdout)
	if err != nil {
		return err
	}
	if len(names) != 2 {
		return fmt.Errorf("compare needs two files, OLD and NEW, and got %d", len(names))
	}
	if names[0] == "-" && names[1] == "-" {
		return errors.New("only one of OLD and NEW can be standard input")
	}
	var files [2]*benchfile.File
	for i, name := range names {
		files[i], err = load(name, stdin, read)
		if errors.Is(err, benchfile.ErrUnfinished) {
			return fmt.Errorf("%w (if go test did not write this file, use -allow-unfinished)", err)
		} else if err != nil {
			return err
		}
	}
	report, err := Compare(files[0], files[1], *opts)
	if err != nil {
		return err
	}
	return report.Conclude(stdout)
}

func load(name string, stdin io.Reader, opts benchfile.Options) (*benchfile.File, error) {
	if name == "-" {
		return benchfile.Read(stdin, "standard input", opts)
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return benchfile.Read(f, name, opts)
}

// ParseArgs parses flags that stand before, between or after the operands, and returns the operands.
// Everything after "--" is an operand. For -h it prints usage to stdout and returns [flag.ErrHelp].
func ParseArgs(fs *flag.FlagSet, usage string, args []string, stdout io.Writer) ([]string, error) {
	fs.SetOutput(io.Discard)
	var operands []string
	for len(args) > 0 {
		if err := fs.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Fprintln(stdout, usage)
			fs.SetOutput(stdout)
			fs.PrintDefaults()
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%w (see benchcmp %s -h)", err, fs.Name())
		}
		rest := fs.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	return operands, nil
}
