// Package compare decides whether one set of benchmark results is worse than another, and is the
// "benchcmp compare" command.
//
// A row, which is one unit of one benchmark, regresses when its median is worse by more than the
// threshold and a Mann-Whitney U test is significant. Alpha is divided among the rows that could
// fail by chance (Bonferroni), so it bounds the chance of a false alarm for the whole comparison.
package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ringpool/ringpool/internal/benchfile"
	"golang.org/x/perf/benchmath"
)

const (
	// confidence is the level of the interval around each median, as in benchstat.
	confidence = 0.95
	// steadySamples is how many equal allocs/op values on each side count as an exact figure.
	steadySamples = 3
	allocs        = "allocs/op"
)

// Compare judges head against base. It returns an error if they have nothing to judge.
func Compare(base, head *benchfile.File, opts Options) (*Report, error) {
	units, err := newUnitRules(base, head, opts)
	if err != nil {
		return nil, err
	}
	r := &Report{Old: base.Name, New: head.Name, Options: opts}
	for _, b := range base.Benchmarks {
		h := head.Find(b.Key)
		if h == nil {
			r.Missing = append(r.Missing, Absence{Key: b.Key})
			continue
		}
		for _, unit := range b.Units {
			rule := units.rule(unit)
			if h.Samples[unit] != nil {
				r.Rows = append(r.Rows, newRow(b.Key, unit, rule, b.Samples[unit], h.Samples[unit]))
			} else if rule.gated {
				r.Missing = append(r.Missing, Absence{b.Key, unit})
			}
		}
	}
	for _, h := range head.Benchmarks {
		b := base.Find(h.Key)
		if b == nil {
			r.Added = append(r.Added, Absence{Key: h.Key})
			continue
		}
		for _, unit := range h.Units {
			if b.Samples[unit] == nil {
				r.Added = append(r.Added, Absence{h.Key, unit})
			}
		}
	}
	if len(r.Rows) == 0 {
		return nil, nothingInCommon(base, head, r)
	}
	if err := units.check(r.Rows); err != nil {
		return nil, err
	}
	r.Warnings = warnings(base, head, r)
	r.judge()
	return r, nil
}

func newRow(key benchfile.Key, unit string, rule unitRule, base, head []float64) Row {
	row := Row{Key: key, Unit: unit, Gated: rule.gated, better: rule.better, P: 1}
	row.Old.N, row.New.N = len(base), len(head)
	if slices.ContainsFunc(slices.Concat(base, head), func(v float64) bool { return !finite(v) }) {
		nan := math.NaN()
		row.Old.Summary = benchmath.Summary{Center: nan, Lo: nan, Hi: nan}
		row.New.Summary, row.Change, row.P, row.Status = row.Old.Summary, nan, nan, Invalid
		return row
	}
	b := benchmath.NewSample(slices.Clone(base), &benchmath.DefaultThresholds)
	h := benchmath.NewSample(slices.Clone(head), &benchmath.DefaultThresholds)
	row.Old.Summary = rule.assume.Summary(b, confidence)
	row.New.Summary = rule.assume.Summary(h, confidence)
	if diff := row.New.Center - row.Old.Center; diff != 0 {
		row.Change = 100 * diff / math.Abs(row.Old.Center) // infinite from a median of zero
	}

	constant := b.Values[0] == b.Values[len(base)-1] && h.Values[0] == h.Values[len(head)-1]
	row.tied = constant && row.Change == 0
	row.Exact = rule.assume == benchmath.AssumeExact ||
		unit == allocs && constant && min(len(base), len(head)) >= steadySamples
	switch {
	case row.Change == 0 && (row.Exact || row.tied):
	case row.Exact:
		row.P = 0
	default:
		// With ties and unequal sizes U's distribution is lopsided, and the library reads the
		// correct tail of it only when the lower sample comes first.
		if row.Change < 0 {
			b, h = h, b
		}
		row.P = min(1, rule.assume.Compare(b, h).P)
	}
	return row
}

// judge gives each row its status.
func (r *Report) judge() {
	for _, row := range r.Rows {
		if row.Gated && !row.Exact && !row.tied && row.Status != Invalid {
			r.Tests++
		}
	}
	level := r.Options.Alpha / float64(max(r.Tests, 1))
	needed := SamplesNeeded(level)
	varying := map[string]bool{}
	for i := range r.Rows {
		row := &r.Rows[i]
		if row.Status == Invalid {
			continue
		}
		if row.Exact && len(row.Old.Warnings)+len(row.New.Warnings) > 0 && row.Unit != allocs {
			varying[row.Unit] = true
		}
		over := math.Abs(row.Change) > row.threshold(r.Options)
		switch significant := row.P <= level; {
		case !row.Exact && min(row.Old.N, row.New.N) < needed && smallestP(row.Old.N, row.New.N) > level:
			row.Status, row.Needed = TooFew, needed
		case significant && over && row.worse():
			row.Status = Worse
		case significant && over && row.better != 0:
			row.Status = Better
		case significant && over:
			row.Status = Changed
		case over && row.worse():
			row.Status = Unsure
		default:
			row.Status = Same
		}
	}
	for _, unit := range slices.Sorted(maps.Keys(varying)) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s is declared exact but varies; its commonest value is used", unit))
	}
}

// SamplesNeeded returns the fewest samples on each side that can reach a p-value of level.
func SamplesNeeded(level float64) int {
	const limit = 50 // reaches 1e-29, beyond any valid alpha and number of benchmarks
	n := 1
	for n < limit && smallestP(n, n) > level {
		n++
	}
	return n
}

// smallestP returns the p-value of two samples that do not overlap at all.
func smallestP(n, m int) float64 {
	values := make([]float64, n+m)
	for i := range values {
		values[i] = float64(i)
	}
	t := &benchmath.DefaultThresholds
	return benchmath.AssumeNothing.Compare(benchmath.NewSample(values[:n], t), benchmath.NewSample(values[n:], t)).P
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
