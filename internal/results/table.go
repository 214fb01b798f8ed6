package results

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"golang.org/x/perf/benchunit"

	"github.com/ringpool/ringpool/bench"
)

// columns lists every unit, in the order that tables show them.
var columns = []struct{ unit, label string }{
	{bench.UnitP50, "p50 ns"},
	{bench.UnitP99, "p99 ns"},
	{bench.UnitP999, "p99.9 ns"},
	{bench.UnitTime, "ns/task"},
	{bench.UnitCPU, "CPU ns/task"},
	{bench.UnitAllocs, "allocs/task"},
	{bench.UnitBytes, "B/task"},
	{bench.UnitPeak, "peak bytes"},
	{bench.UnitRetained, "retained B/task"},
}

// Label returns the heading for a unit.
func Label(unit string) string {
	for _, c := range columns {
		if c.unit == unit {
			return c.label
		}
	}
	return unit
}

// Number formats a figure with about as many digits as a benchmark can justify.
func Number(v float64) string {
	switch size := math.Abs(v); {
	case size >= 10_000:
		return benchunit.Scale(v, benchunit.Decimal)
	case size >= 100 || size == 0:
		return fmt.Sprintf("%.0f", v)
	case size >= 10:
		return fmt.Sprintf("%.1f", v)
	case size >= 0.1:
		return fmt.Sprintf("%.2f", v)
	default:
		return fmt.Sprintf("%.2g", v)
	}
}

// Ratio formats a speedup over the named contender, with its quartiles.
func Ratio(s Summary, over string) string {
	if over == bench.Ideal {
		return fmt.Sprintf("%.1f%% (%.0f-%.0f)", 100*s.Median, 100*s.Lo, 100*s.Hi)
	}
	median := Number(s.Median)
	if median == "1.00" && s.Median < 1 {
		median = fmt.Sprintf("%.3f", s.Median) // or a miss of 1x would read as a tie
	}
	return fmt.Sprintf("%sx %s (%s-%s)", median, over, Number(s.Lo), Number(s.Hi))
}

// Rounds returns how many times each contender ran.
func (t *Table) Rounds() int { return len(t.Rows[0].Samples[bench.UnitTime]) }

// A column is a heading and the way to fill its cells.
type column struct {
	heading string
	cell    func(*Row) string
}

// Cells returns the table as text, headings first.
func (t *Table) Cells() [][]string {
	cells := make([][]string, 1+len(t.Rows))
	for _, c := range t.columns() {
		cells[0] = append(cells[0], c.heading)
		for i, r := range t.Rows {
			cells[1+i] = append(cells[1+i], c.cell(r))
		}
	}
	return cells
}

func (t *Table) columns() []column {
	unit := t.Workload.Unit
	cols := []column{{"contender", func(r *Row) string {
		if r.Role == bench.Reference {
			return "(" + r.Name + ")"
		}
		return r.Name
	}}}
	for _, c := range columns {
		// Where time is not what ranks contenders, the workload fixes it.
		if len(t.Rows[0].Samples[c.unit]) == 0 || c.unit == bench.UnitTime && unit != c.unit {
			continue
		}
		cols = append(cols, column{c.label, func(r *Row) string { return Number(r.Summary(c.unit).Median) }})
		if c.unit == unit {
			cols = append(cols, column{"spread", func(r *Row) string {
				s := r.Summary(unit)
				return fmt.Sprintf("±%.0f%%", 50*(s.Hi-s.Lo)/max(s.Median, 0.01))
			}})
		}
	}
	if unit == bench.UnitP50 {
		cols = append(cols, column{"cores busy", func(r *Row) string {
			return Number(r.Summary(bench.UnitCPU).Median / r.Summary(bench.UnitTime).Median)
		}})
	}
	if ideal := t.Find(bench.Ideal, unit); ideal != nil {
		cols = append(cols, column{"of ideal", func(r *Row) string {
			return fmt.Sprintf("%.0f%%", 100*r.Speedup(ideal, unit).Median)
		}})
	}
	if ours := t.Find(bench.Ringpool, unit); ours != nil {
		cols = append(cols, column{"ringpool's lead", func(r *Row) string {
			if r.Role == bench.Subject || r.Name == bench.Ideal {
				return ""
			}
			return Number(ours.Speedup(r, unit).Median) + "x"
		}})
	}
	return cols
}

// WriteText writes every table for a terminal, each followed by ringpool's standing and targets.
func (s *Set) WriteText(w io.Writer) error {
	var text bytes.Buffer
	fmt.Fprintf(&text, "%s, %s cores, %s. Figures are medians of the rounds; spreads are quartiles. A lead above 1x favours ringpool.\n",
		s.Header["cpu"], s.Header["cores"], s.Header["go"])
	for _, t := range s.Tables {
		fmt.Fprintf(&text, "\n%s: %s Rounds: %d.\n", t.Title, t.Workload.About, t.Rounds())
		aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
		for _, cells := range t.Cells() {
			fmt.Fprintf(aligned, "%s\t\n", strings.Join(cells, "\t"))
		}
		if err := aligned.Flush(); err != nil {
			return err
		}
		for _, st := range t.Standings() {
			fmt.Fprintf(&text, "  %s against the best rival: %s\n", st.Subject.Name, Ratio(st.Speedup, st.Rival.Name))
		}
		for _, v := range t.Verdicts() {
			if v.Outcome != Unmeasured {
				fmt.Fprintf(&text, "  %s target, %s: %s, %s\n", v.Subject, v.Goal, v.Measured, v.Result())
			}
		}
	}
	_, err := text.WriteTo(w)
	return err
}
