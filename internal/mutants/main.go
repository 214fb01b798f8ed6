// Command mutants shows that the schedule explorer's scripts catch bugs. It plants each fault of
// its list in turn, through go test -overlay, so no source file changes.
//
// From the root of the module:
//
//	go run ./internal/mutants [-run regexp]
//
// It exits with 1 unless the checks pass on the real code and every mutant applies, compiles
// and fails its check.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

func main() {
	pattern := flag.String("run", "", "only the mutants whose file or fault matches this `regexp`")
	flag.Parse()
	if err := run(os.Stdout, ".", mutants, *pattern); err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, root string, all []mutant, pattern string) error {
	filter, err := regexp.Compile(pattern)
	if err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(m mutant) bool { return !filter.MatchString(m.String()) })
	if len(chosen) == 0 {
		return fmt.Errorf("no mutant matches %q", pattern)
	}
	if err := checkUnmutated(root, chosen); err != nil {
		return err
	}
	fmt.Fprintln(out, "The checks pass on the real code.")
	missed := 0
	for i, verdict := range tryAll(root, chosen) {
		if v := <-verdict; v.err != nil {
			missed++
			fmt.Fprintf(out, "NOT CAUGHT  %v\n            %v\n", chosen[i], v.err)
		} else {
			fmt.Fprintf(out, "caught      %v\n            %s\n", chosen[i], v.failure)
		}
	}
	if missed > 0 {
		return fmt.Errorf("%d of %d were not caught", missed, len(chosen))
	}
	fmt.Fprintf(out, "All %d were caught.\n", len(chosen))
	return nil
}

type verdict struct {
	failure string
	err     error
}

// tryAll tries one mutant on each processor, since compiling one keeps only one busy.
func tryAll(root string, chosen []mutant) []chan verdict {
	verdicts := make([]chan verdict, len(chosen))
	next := make(chan int, len(chosen))
	for i := range chosen {
		verdicts[i] = make(chan verdict, 1)
		next <- i
	}
	close(next)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for i := range next {
				failure, err := chosen[i].try(root)
				verdicts[i] <- verdict{failure, err}
			}
		}()
	}
	return verdicts
}

// checkUnmutated makes sure that a check which fails on a mutant does so because of it.
func checkUnmutated(root string, chosen []mutant) error {
	packages, tests := map[string]bool{}, map[string]bool{}
	for _, m := range chosen {
		packages[m.check.pkg], tests[m.check.run] = true, true
	}
	pattern := strings.Join(slices.Sorted(maps.Keys(tests)), "|")
	failure, err := goTest(root, append([]string{"-run", pattern}, slices.Sorted(maps.Keys(packages))...)...)
	if err == nil && failure != "" {
		err = errors.New(failure)
	}
	if err != nil {
		return fmt.Errorf("without any mutant: %w", err)
	}
	return nil
}
