package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ringpool/ringpool/internal/benchfile"
	"golang.org/x/perf/benchmath"
)

// Errors that [Report.Err] wraps.
var (
	// ErrRegression means that a benchmark got worse or vanished: exit status 1.
	ErrRegression = errors.New("regression")
	// ErrUndecided means that the samples allow no verdict: exit status 2.
	ErrUndecided = errors.New("cannot decide")
)

// A Status is the judgement of one row.
type Status string

// The statuses. Only those of gated rows bear on the verdict.
const (
	Same    Status = "same"    // not significant, or within the threshold
	Better  Status = "better"  // a significant improvement beyond the threshold
	Worse   Status = "worse"   // a significant loss beyond the threshold
	Changed Status = "changed" // a significant change in a unit with no known direction
	Unsure  Status = "unsure"  // a loss beyond the threshold that is not significant
	TooFew  Status = "too-few" // no values at all could be significant with so few samples
	Invalid Status = "invalid" // a sample is NaN or infinite
)

// A Report is the outcome of a comparison.
type Report struct {
	Old, New string // the names of the two sides
	Options  Options
	Tests    int // the number of rows that share Options.Alpha
	Rows     []Row
	Missing  []Absence // only on the old side
	Added    []Absence // only on the new side
	Warnings []string
}

// An Absence is a benchmark that one side lacks or, if Unit is set, one unit of it.
type Absence struct {
	benchfile.Key
	Unit string `json:"unit,omitempty"`
}

// String names the benchmark, and the unit if there is one.
func (a Absence) String() string { return strings.TrimSpace(a.Key.String() + " " + a.Unit) }

// A Row compares one unit of one benchmark.
type Row struct {
	benchfile.Key
	Unit     string
	Old, New Side
	Change   float64 // of the median, in percent; infinite from a median of zero
	P        float64
	Status   Status
	Gated    bool // the row bears on the verdict
	Exact    bool // the values are not noisy, so no test was needed
	Rerun    bool // the samples come from a second measurement
	Needed   int  // samples needed on each side, if Status is TooFew

	better int  // +1 if higher is better, -1 if lower is, 0 if unknown
	tied   bool // all samples of both sides are equal, so chance cannot make the row fail
}

// A Side summarises one side's samples.
type Side struct {
	benchmath.Summary
	N int
}

func (r Row) worse() bool { return r.Change*float64(r.better) < 0 }

func (r Row) threshold(opts Options) float64 {
	if r.Unit == allocs {
		return 0
	}
	// Scaling to seconds rounds: without the slack, 100 ns to 105 ns could be "over" 5%.
	return opts.Threshold * (1 + 1e-9)
}

// Suspect reports whether a gated row gives reason to measure again. It casts a wider net than the
// verdict, since noise can hide a real loss as well as fake one.
func (r Row) Suspect(opts Options) bool {
	if !r.Gated || !r.worse() {
		return false
	}
	size, limit := math.Abs(r.Change), r.threshold(opts)
	return size > limit || size > limit/2 && r.P <= opts.Alpha
}

// gated returns the gated rows that have the given status.
func (r *Report) gated(s Status) []Row {
	return slices.DeleteFunc(slices.Clone(r.Rows), func(row Row) bool { return !row.Gated || row.Status != s })
}

// Err returns nil if the comparison passes, and otherwise an error that wraps [ErrRegression] or
// [ErrUndecided]. A regression that is certain outranks rows that are undecided.
func (r *Report) Err() error {
	var causes []string
	if rows := r.gated(Worse); len(rows) > 0 {
		causes = append(causes, fmt.Sprintf("%s %s %s%s", rows[0].Key, rows[0].Unit, rows[0].changeText(), andMore(len(rows))))
	}
	if len(r.Missing) > 0 && !r.Options.AllowMissing {
		causes = append(causes, fmt.Sprintf("%s%s vanished (-allow-missing accepts that)", r.Missing[0], andMore(len(r.Missing))))
	}
	if causes != nil {
		return fmt.Errorf("%w: %s", ErrRegression, strings.Join(causes, "; "))
	}
	return r.Undecided()
}

// Undecided returns an error that wraps [ErrUndecided] if some gated row could not be judged.
func (r *Report) Undecided() error {
	if rows := r.gated(Invalid); len(rows) > 0 {
		return fmt.Errorf("%w: NaN or infinite values in %s %s%s; -units leaves a unit out",
			ErrUndecided, rows[0].Key, rows[0].Unit, andMore(len(rows)))
	}
	if rows := r.gated(TooFew); len(rows) > 0 {
		row := rows[0]
		return fmt.Errorf("%w: too few samples (%d old, %d new) of %s %s%s; need at least %d on each side (go test -count, or the gate's -rounds)",
			ErrUndecided, row.Old.N, row.New.N, row.Key, row.Unit, andMore(len(rows)), row.Needed)
	}
	return nil
}

// verdict returns the outcome as one word and as a sentence.
func (r *Report) verdict() (word, sentence string) {
	switch err := r.Err(); {
	case errors.Is(err, ErrRegression):
		return "fail", err.Error()
	case err != nil:
		return "undecided", err.Error()
	}
	sentence = fmt.Sprintf("no significant regression over %g%%", r.Options.Threshold)
	if n := len(r.gated(Unsure)); n > 0 {
		sentence += fmt.Sprintf("; %d marked unsure, which more samples may settle", n)
	}
	return "pass", sentence
}

func andMore(n int) string {
	if n <= 1 {
		return ""
	}
	return fmt.Sprintf(" and %d more", n-1)
}
