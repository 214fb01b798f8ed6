package results

import (
	"fmt"
	"slices"

	"github.com/aclements/go-moremath/stats"

	"github.com/ringpool/ringpool/bench"
)

// A Summary is the median of some figures and the quartiles around it.
type Summary struct{ Median, Lo, Hi float64 }

func summarize(values []float64) Summary {
	sample := stats.Sample{Xs: values}.Copy().Sort()
	return Summary{sample.Quantile(0.5), sample.Quantile(0.25), sample.Quantile(0.75)}
}

// Summary summarizes the row's figures in unit.
func (r *Row) Summary(unit string) Summary { return summarize(r.Samples[unit]) }

// paired summarizes f over the rounds, so that what slowed a whole round cancels out.
func paired(a, b *Row, unit string, f func(a, b float64) float64) Summary {
	as, bs := a.Samples[unit], b.Samples[unit]
	values := make([]float64, min(len(as), len(bs)))
	for i := range values {
		values[i] = f(as[i], bs[i])
	}
	return summarize(values)
}

// Speedup returns how many times better than other the row is in unit.
func (r *Row) Speedup(other *Row, unit string) Summary {
	const least = 0.01 // figures are saved to two decimals, so 0 means less than this
	return paired(r, other, unit, func(ours, theirs float64) float64 { return max(theirs, least) / max(ours, least) })
}

// Find returns the row that a contender's name, or a name such as [bench.BestRival], stands for.
// It returns nil if no such row has figures in unit.
func (t *Table) Find(name, unit string) *Row {
	roles := map[string][]bench.Role{
		bench.BestBaseline: {bench.Baseline},
		bench.BestLibrary:  {bench.Peer},
		bench.BestRival:    {bench.Baseline, bench.Peer},
	}[name]
	var best *Row
	for _, r := range t.Rows {
		if len(r.Samples[unit]) == 0 || r.Name != name && !slices.Contains(roles, r.Role) {
			continue
		}
		if best == nil || r.Summary(unit).Median < best.Summary(unit).Median {
			best = r
		}
	}
	return best
}

// A Standing sets one of ringpool's rows beside the best rival, in the workload's own unit.
type Standing struct {
	Subject, Rival *Row
	Speedup        Summary
}

// Standings returns a standing for each of ringpool's rows, or none if no rival was measured.
func (t *Table) Standings() []Standing {
	rival := t.Find(bench.BestRival, t.Workload.Unit)
	var standings []Standing
	for _, r := range t.Rows {
		if r.Role == bench.Subject && rival != nil {
			standings = append(standings, Standing{r, rival, r.Speedup(rival, t.Workload.Unit)})
		}
	}
	return standings
}

// An Outcome is what became of a target.
type Outcome string

// The outcomes.
const (
	Met        Outcome = "met"
	Missed     Outcome = "MISSED"
	Unmeasured Outcome = "not measured" // a contender that the target needs did not run
)

// A Verdict is a target, in words, beside what was measured.
type Verdict struct {
	Subject, Goal, Measured string
	Outcome                 Outcome
	// Close reports that the target lies between the quartiles: another run may go the other way.
	Close bool
}

// Result returns the outcome, and says if it was close.
func (v Verdict) Result() string {
	if v.Close {
		return string(v.Outcome) + ", within the spread"
	}
	return string(v.Outcome)
}

// Verdicts judges each of the workload's targets.
func (t *Table) Verdicts() []Verdict {
	var verdicts []Verdict
	for _, target := range t.Workload.Targets {
		verdicts = append(verdicts, t.judge(target))
	}
	return verdicts
}

func (t *Table) judge(target bench.Target) Verdict {
	v := Verdict{Subject: target.Subject, Goal: goal(target), Outcome: Unmeasured}
	ours, theirs := t.Find(target.Subject, target.Unit), t.Find(target.Against, target.Unit)
	if ours == nil || theirs == nil && target.Against != "" {
		return v
	}
	got, want := ours.Summary(target.Unit), target.AtMost
	switch {
	case target.Speedup != 0:
		got, want = ours.Speedup(theirs, target.Unit), target.Speedup
		v.Measured = Ratio(got, theirs.Name)
	case theirs != nil:
		got = paired(ours, theirs, target.Unit, func(a, b float64) float64 { return a - b })
		fallthrough
	default:
		v.Measured = Number(got.Median)
	}
	v.Outcome, v.Close = Missed, got.Lo < want && want < got.Hi
	if target.Speedup != 0 && got.Median >= want || target.Speedup == 0 && got.Median <= want {
		v.Outcome = Met
	}
	return v
}

func goal(target bench.Target) string {
	label := Label(target.Unit)
	switch {
	case target.Speedup != 0 && target.Against == bench.Ideal:
		return fmt.Sprintf("%.0f%% of ideal", 100*target.Speedup)
	case target.Speedup != 0 && target.Unit == bench.UnitTime:
		return fmt.Sprintf("%.3gx %s", target.Speedup, target.Against)
	case target.Speedup != 0:
		return fmt.Sprintf("%.3gx %s in %s", target.Speedup, target.Against, label)
	case target.Against != "":
		return fmt.Sprintf("at most %v %s beyond %s", target.AtMost, label, target.Against)
	default:
		return fmt.Sprintf("at most %v %s", target.AtMost, label)
	}
}
