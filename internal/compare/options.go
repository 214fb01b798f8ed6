package compare

import (
	"errors"
	"flag"
	"strconv"
	"strings"

	"golang.org/x/perf/benchunit"
)

// Options say what counts as a regression and how to print the report.
type Options struct {
	Threshold    float64        // the loss to tolerate, in percent
	Alpha        float64        // the chance of a false alarm to tolerate, for all rows together
	Units        []string       // base units to gate; empty means all that have a direction
	Better       map[string]int // by base unit: +1 if higher is better, -1 if lower is
	AllowMissing bool           // a benchmark that vanished does not fail
	Format       string         // "text", "markdown" or "json"
}

// DefaultOptions returns the options that apply when no flag is given.
func DefaultOptions() Options {
	return Options{Threshold: 5, Alpha: 0.05, Better: map[string]int{}, Format: "text"}
}

// Flags defines on fs the flags that compare and gate share, and returns the options they set.
func Flags(fs *flag.FlagSet) *Options {
	o := DefaultOptions()
	fs.Func("threshold", "tolerate a loss of up to this many `percent` (default 5)", func(s string) (err error) {
		o.Threshold, err = strconv.ParseFloat(strings.TrimSuffix(s, "%"), 64)
		if err != nil || !finite(o.Threshold) || o.Threshold < 0 {
			return errors.New("want a percentage of 0 or more, such as 5 or 2.5%")
		}
		return nil
	})
	fs.Func("alpha", "tolerate this `chance` of a false alarm, over all benchmarks together (default 0.05)", func(s string) (err error) {
		o.Alpha, err = strconv.ParseFloat(s, 64)
		if err != nil || !finite(o.Alpha) || o.Alpha < 1e-6 || o.Alpha > 0.5 {
			return errors.New("want a probability from 0.000001 to 0.5")
		}
		return nil
	})
	fs.Func("units", "gate only this comma-separated `list` of units, such as ns/op,allocs/op (default all)", func(s string) error {
		for unit := range strings.SplitSeq(s, ",") {
			o.Units = append(o.Units, baseUnit(unit))
		}
		return nil
	})
	fs.Func("better", "give a custom unit's direction, as `unit=higher` or unit=lower; may be repeated", func(s string) error {
		unit, word, _ := strings.Cut(s, "=")
		direction := map[string]int{"higher": +1, "lower": -1}[word]
		if direction == 0 {
			return errors.New("want UNIT=higher or UNIT=lower")
		}
		o.Better[baseUnit(unit)] = direction
		return nil
	})
	fs.BoolVar(&o.AllowMissing, "allow-missing", false, "report benchmarks that vanished, but do not fail for them")
	fs.Func("format", "print the report as `text`, markdown or json (default text)", func(s string) error {
		if o.Format = s; writers[s] == nil {
			return errors.New("want text, markdown or json")
		}
		return nil
	})
	return &o
}

func baseUnit(unit string) string {
	_, base := benchunit.Tidy(1, strings.TrimSpace(unit))
	return base
}
