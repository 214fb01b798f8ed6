package compare

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ringpool/ringpool/internal/benchfile"
	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"
)

var (
	// cost matches time, memory and allocations, for an operation or in total: "p99-sec", "B/task".
	cost = regexp.MustCompile(`^(?:[^/]*[-_])?(?:sec|[mµμu]?s|[kKMG]?i?B|bytes|allocs)(?:[-_/]|$)`)
	// rate matches work done in a unit of time: "tasks/s".
	rate = regexp.MustCompile(`/(?:sec|[mµμun]?s)$`)
)

// A unitRule says how to judge one unit.
type unitRule struct {
	better int
	assume benchmath.Assumption
	gated  bool
}

type unitRules struct {
	meta benchfmt.UnitMetadataMap
	opts Options
}

// newUnitRules merges the two sides' metadata: what either says of a unit holds for both.
func newUnitRules(base, head *benchfile.File, opts Options) (unitRules, error) {
	meta := benchfmt.UnitMetadataMap{}
	maps.Copy(meta, base.Units)
	for key, h := range head.Units {
		if b := meta[key]; b != nil && b.Value != h.Value {
			return unitRules{}, fmt.Errorf("unit %q has %s=%s in %s but %s=%s in %s",
				h.OrigUnit, key.Key, b.Value, base.Name, key.Key, h.Value, head.Name)
		}
		meta[key] = h
	}
	return unitRules{meta, opts}, nil
}

func (u unitRules) rule(unit string) unitRule {
	better := u.opts.Better[unit]
	if better == 0 {
		better = u.meta.GetBetter(unit)
	}
	switch {
	case better != 0:
	case rate.MatchString(unit):
		better = +1
	case cost.MatchString(unit):
		better = -1
	}
	chosen := len(u.opts.Units) == 0 || slices.Contains(u.opts.Units, unit)
	return unitRule{better, u.meta.GetAssumption(unit), chosen && better != 0}
}

// check refuses a choice of units under which the comparison could not fail.
func (u unitRules) check(rows []Row) error {
	seen := map[string]bool{}
	for _, row := range rows {
		seen[row.Unit] = true
	}
	names := slices.Sorted(maps.Keys(seen))
	for _, unit := range u.opts.Units {
		if !seen[unit] {
			return fmt.Errorf("-units: no benchmark reports %q on both sides; they report %s", unit, strings.Join(names, ", "))
		}
		if !u.rule(unit).gated {
			return errors.New("-units: " + unknownDirection(unit))
		}
	}
	if !slices.ContainsFunc(rows, func(r Row) bool { return r.Gated }) {
		return errors.New("no unit to judge: " + unknownDirection(names[0]))
	}
	return nil
}

func unknownDirection(unit string) string {
	return fmt.Sprintf("%s has no known direction; give -better %[1]s=higher or %[1]s=lower", unit)
}
