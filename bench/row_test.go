package bench

import (
	"regexp"
	"slices"
	"testing"
)

func TestEveryContenderRunsEveryTask(t *testing.T) {
	for _, s := range sections() {
		for _, r := range s.rows {
			// Thousands of goroutines would only slow the test. idle-workers needs one for each task.
			const tasks = 70
			r.shape.Workers = min(r.shape.Workers, tasks)
			w := r.workload(s.title, []Library{xsyncLibrary()})
			t.Run(w.Name, func(t *testing.T) {
				runner := NewRunner(w)
				for _, c := range w.Contenders {
					result, err := runner.Run(t.Context(), c, tasks)
					if err != nil {
						t.Fatal(err)
					}
					for _, target := range w.Targets {
						if _, ok := result.Values[target.Unit]; !ok {
							t.Errorf("%s has no figure in %s, which a target needs", c.Name, target.Unit)
						}
					}
				}
			})
		}
	}
}

func TestNamesAreDistinctAndFitABenchmarkName(t *testing.T) {
	seen := map[string]bool{}
	// A contender's name cannot end in digits, which would read as GOMAXPROCS.
	valid := regexp.MustCompile(`^[\w-]+/[a-z-]+$`)
	for _, w := range Workloads() {
		for _, c := range w.Contenders {
			name := w.Name + "/" + c.Name
			if seen[name] || !valid.MatchString(name) {
				t.Errorf("%q is repeated or malformed", name)
			}
			seen[name] = true
		}
	}
}

func TestALibraryThatLimitsTooLittleIsNoRival(t *testing.T) {
	loose := Library{Name: "loose", Bounds: BoundsWorkers, Entries: channelLibrary().Entries}
	for needs, rival := range map[Bounds]bool{BoundsWorkers: true, BoundsBacklog: false} {
		contenders := row{needs: needs}.workload("", []Library{loose}).Contenders
		has := func(name string, role Role) bool {
			return slices.ContainsFunc(contenders, func(c Contender) bool { return c.Name == name && c.Role == role })
		}
		if has("loose", Peer) != rival || !has(Goroutine, Reference) || !has(channel, Baseline) {
			t.Errorf("needing %d: got %v", needs, contenders)
		}
	}
}
