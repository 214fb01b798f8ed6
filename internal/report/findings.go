package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/internal/results"
)

// level is the speedup below which a pool is not worth its trouble: a gain of under 5%.
const level = 1.05

// A page is what the template shows.
type page struct {
	Header   map[string]string
	Sections []section
	Charts   []chart

	Targets     []target
	Met, Judged int

	Compared int       // standings of any of ringpool's contenders
	Losses   []matchup // those that it lost, worst first

	GoCompared int       // tables that have both ringpool and a bare go statement
	GoAsGood   []matchup // those where ringpool is not clearly ahead
	GoFrom     float64   // ns of work in a task from which that holds at every larger size; 0 if none
	GoUpTo     float64   // ns of work in the largest task measured; 0 if none was
}

type section struct {
	Title  string
	Tables []*results.Table
}

type target struct {
	*results.Table
	results.Verdict
}

type matchup struct {
	*results.Table
	results.Standing
}

func findings(set *results.Set) page {
	p := page{Header: set.Header}
	for _, t := range set.Tables {
		if n := len(p.Sections); n == 0 || p.Sections[n-1].Title != t.Workload.Section {
			p.Sections = append(p.Sections, section{Title: t.Workload.Section})
		}
		last := &p.Sections[len(p.Sections)-1]
		last.Tables = append(last.Tables, t)

		for _, v := range t.Verdicts() {
			p.Targets = append(p.Targets, target{t, v})
			if v.Outcome != results.Unmeasured {
				p.Judged++
			}
			if v.Outcome == results.Met {
				p.Met++
			}
		}
		for _, s := range t.Standings() {
			p.Compared++
			if s.Speedup.Median < 1 {
				p.Losses = append(p.Losses, matchup{t, s})
			}
		}
		if m, ok := againstGo(t); ok {
			p.GoCompared++
			if m.Speedup.Median < level {
				p.GoAsGood = append(p.GoAsGood, m)
			}
		}
	}
	worstFirst := func(a, b matchup) int { return cmp.Compare(a.Speedup.Median, b.Speedup.Median) }
	slices.SortStableFunc(p.Losses, worstFirst)
	slices.SortStableFunc(p.GoAsGood, worstFirst)

	for _, t := range bySize(set) {
		if m, ok := againstGo(t); ok {
			p.GoUpTo = taskSize(t)
			if p.GoFrom = cmp.Or(p.GoFrom, p.GoUpTo); m.Speedup.Median >= level {
				p.GoFrom = 0
			}
		}
	}
	return p
}

func againstGo(t *results.Table) (m matchup, ok bool) {
	unit := t.Workload.Unit
	ours, bare := t.Find(bench.Ringpool, unit), t.Find(bench.Goroutine, unit)
	if ours == nil || bare == nil {
		return m, false
	}
	return matchup{t, results.Standing{Subject: ours, Rival: bare, Speedup: ours.Speedup(bare, unit)}}, true
}

// Unlimited reports that the rival did not do the whole job, which calls for a limit.
func (m matchup) Unlimited() bool { return m.Rival.Role == bench.Reference }

// widest returns the tables that keep accepts. Of a sweep it takes the highest GOMAXPROCS.
func widest(set *results.Set, keep func(*results.Table) bool) []*results.Table {
	var tables []*results.Table
	for i, t := range set.Tables {
		if last := i+1 == len(set.Tables) || set.Tables[i+1].Workload.Name != t.Workload.Name; last && keep(t) {
			tables = append(tables, t)
		}
	}
	return tables
}

// bySize returns the tables that differ only in the size of a task, smallest first.
func bySize(set *results.Set) []*results.Table {
	return widest(set, func(t *results.Table) bool {
		return strings.HasPrefix(t.Workload.Name, bench.SizePrefix) && t.Find(bench.Ideal, bench.UnitCPU) != nil
	})
}

// taskSize returns the ns of work in one of t's tasks.
func taskSize(t *results.Table) float64 {
	return t.Find(bench.Ideal, bench.UnitCPU).Summary(bench.UnitCPU).Median
}
