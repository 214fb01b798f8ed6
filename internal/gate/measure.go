package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ringpool/ringpool/internal/benchfile"
	"github.com/ringpool/ringpool/internal/compare"
	"golang.org/x/perf/benchfmt"
)

// The two sides, as indices.
const (
	base = iota
	head
)

// maxReruns bounds the batches of rounds spent on a suspect. Each batch is another chance of a
// false alarm, so alpha is divided among them.
const maxReruns = 3

// A job is one invocation of a package's test binary.
type job struct {
	pkg     string
	pattern string  // for -test.bench
	sides   [2]bool // which sides have something to run
}

func firstJobs(pkgs map[string][2]*binary, pattern string) []job {
	var jobs []job
	for _, pkg := range slices.Sorted(maps.Keys(pkgs)) {
		jobs = append(jobs, job{pkg, pattern, [2]bool{pkgs[pkg][base] != nil, pkgs[pkg][head] != nil}})
	}
	return jobs
}

// A meter takes the samples and reaches the verdict.
type meter struct {
	config
	names [2]string
	log   io.Writer
	// sample runs one side of a job once, and returns what go test would have printed.
	sample func(ctx context.Context, side int, j job) ([]byte, error)

	first, rerun [2]bytes.Buffer
	// units is the first rounds' metadata. The benchmark that printed it may not be among the reruns.
	units [2]benchfmt.UnitMetadataMap
}

func (m *meter) decide(ctx context.Context, jobs []job) (*compare.Report, error) {
	if err := m.measure(ctx, "round", jobs, &m.first); err != nil {
		return nil, err
	}
	report, err := m.judge(&m.first, m.compare)
	if err != nil {
		return nil, err
	}

	type rowKey struct {
		benchfile.Key
		unit string
	}
	suspects := map[rowKey]*compare.Row{}
	var pending []*compare.Row
	strict := m.compare
	strict.Alpha /= maxReruns
	strict.Units = nil
	for i := range report.Rows {
		if row := &report.Rows[i]; row.Suspect(m.compare) {
			suspects[rowKey{row.Key, row.Unit}] = row
			pending = append(pending, row)
			strict.Units = append(strict.Units, row.Unit)
		}
	}

	for n := 1; n <= maxReruns && len(pending) > 0; n++ {
		jobs := rerunJobs(pending)
		if err := m.measure(ctx, fmt.Sprintf("rerun %d, suspects %d, round", n, len(jobs)), jobs, &m.rerun); err != nil {
			return nil, err
		}
		again, err := m.judge(&m.rerun, strict)
		if err != nil {
			return nil, fmt.Errorf("measuring suspects again: %w", err)
		}
		for _, row := range again.Rows {
			if old := suspects[rowKey{row.Key, row.Unit}]; old != nil {
				*old = row
				old.Rerun = true
			}
		}
		for _, row := range pending {
			if !row.Rerun {
				return nil, fmt.Errorf("%s looks worse, but gave no %s when run alone", row.Key, row.Unit)
			}
		}
		pending = slices.DeleteFunc(pending, func(row *compare.Row) bool {
			return row.Status == compare.Worse || row.Status != compare.TooFew && !row.Suspect(m.compare)
		})
	}
	return report, nil
}

// measure appends a batch of rounds to out.
func (m *meter) measure(ctx context.Context, label string, jobs []job, out *[2]bytes.Buffer) error {
	for round := range m.rounds {
		if round%5 == 0 {
			fmt.Fprintf(m.log, "%s %d of %d\n", label, round+1, m.rounds)
		}
		for i := range jobs {
			j := &jobs[i]
			// One round is enough to name the benchmarks of a package that only one side has.
			if round > 0 && j.sides != [2]bool{true, true} {
				continue
			}
			// Whatever going first is worth, each side gets it in every other round.
			for _, side := range [2]int{round % 2, 1 - round%2} {
				if !j.sides[side] {
					continue
				}
				text, err := m.sample(ctx, side, *j)
				out[side].Write(text)
				if err == nil {
					_, err = benchfile.Read(bytes.NewReader(text), "output", benchfile.Options{})
				}
				if errors.Is(err, benchfile.ErrEmpty) {
					j.sides[side] = round > 0
				} else if err != nil {
					return fmt.Errorf("%s in %s: %w", j.pkg, m.names[side], err)
				}
			}
		}
	}
	return nil
}

func (m *meter) judge(out *[2]bytes.Buffer, opts compare.Options) (*compare.Report, error) {
	var files [2]*benchfile.File
	for side, name := range m.names {
		var err error
		files[side], err = benchfile.Read(bytes.NewReader(out[side].Bytes()), name, benchfile.Options{})
		if errors.Is(err, benchfile.ErrEmpty) {
			return nil, fmt.Errorf("%s: no benchmark ran in %s with -bench %q", name, strings.Join(m.patterns, " "), m.bench)
		} else if err != nil {
			return nil, err
		}
		maps.Copy(files[side].Units, m.units[side])
		m.units[side] = files[side].Units
	}
	return compare.Compare(files[base], files[head], opts)
}

// rerunJobs returns one job for each benchmark among rows, so that its two sides run back to back.
func rerunJobs(rows []*compare.Row) []job {
	var jobs []job
	seen := map[job]bool{}
	for _, row := range rows {
		// A final "-8" is GOMAXPROCS, which -test.bench does not see, or else part of the name.
		// Leaving the digits open also makes one job of a benchmark that -cpu runs several times.
		stem, _ := row.SplitProcs()
		levels := strings.Split("Benchmark"+stem, "/")
		for i, level := range levels {
			levels[i] = regexp.QuoteMeta(level)
		}
		j := job{row.Package, "^" + strings.Join(levels, "$/^") + `(-\d+)?$`, [2]bool{true, true}}
		if !seen[j] {
			seen[j] = true
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// saveResults writes what was measured so far. It writes the rerun files even if they are empty,
// so that none is left over from an earlier run.
func (m *meter) saveResults() error {
	if m.save == "" {
		return nil
	}
	for name, text := range map[string]*bytes.Buffer{
		"old.txt": &m.first[base], "old-rerun.txt": &m.rerun[base],
		"new.txt": &m.first[head], "new-rerun.txt": &m.rerun[head],
	} {
		if err := os.WriteFile(filepath.Join(m.save, name), text.Bytes(), 0o666); err != nil {
			return fmt.Errorf("-save: %w", err)
		}
	}
	return nil
}
