package results_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/internal/results"
)

// lines returns a result line for each round of a contender in the workload w.
func lines(contender string, ns ...float64) (out string) {
	for _, v := range ns {
		out += fmt.Sprintf("BenchmarkPool/w/%s-2 1 %v ns/op 1 allocs/op\n", contender, v)
	}
	return out
}

func parse(text string, targets ...bench.Target) (*results.Set, error) {
	return results.Read([]byte("goos: linux\n"+text), "file", []bench.Workload{{
		Name: "w", Unit: bench.UnitTime, Targets: targets,
		Contenders: []bench.Contender{
			{Name: bench.Ringpool, Role: bench.Subject},
			{Name: "channel", Role: bench.Baseline},
			{Name: "mutex", Role: bench.Baseline},
			{Name: bench.Ideal, Role: bench.Reference},
		},
	}})
}

func read(t *testing.T, text string, targets ...bench.Target) *results.Set {
	t.Helper()
	set, err := parse(text+"PASS\n", targets...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

var field = lines("pond", 25, 25, 25) + lines("ideal", 8, 8, 8) + lines("mutex", 50, 50, 50) +
	lines("channel", 20, 30, 40) + lines("ringpool", 10, 10, 10)

func TestTargetsAreJudgedAgainstTheRightContender(t *testing.T) {
	for _, tc := range []struct {
		target bench.Target
		want   string
	}{
		{bench.Target{Speedup: 1.5, Against: bench.BestBaseline}, "1.5x best baseline: 3.00x channel (2.17-3.83): met"},
		{bench.Target{Speedup: 3.5, Against: "channel"}, "3.5x channel: 3.00x channel (2.17-3.83): MISSED, within the spread"},
		{bench.Target{Speedup: 4, Against: bench.BestLibrary}, "4x best library: 2.50x pond (2.50-2.50): MISSED"},
		{bench.Target{Speedup: 2, Against: bench.BestRival}, "2x best rival: 2.50x pond (2.50-2.50): met"},
		{bench.Target{Speedup: 0.95, Against: bench.Ideal}, "95% of ideal: 80.0% (80-80): MISSED"},
		{bench.Target{Speedup: 1, Against: "ants"}, "1x ants: : not measured"},
		{bench.Target{AtMost: 3, Against: bench.Ideal}, "at most 3 ns/task beyond ideal: 2.00: met"},
		{bench.Target{AtMost: 0.5, Unit: bench.UnitAllocs}, "at most 0.5 allocs/task: 1.00: MISSED"},
		{bench.Target{AtMost: 1, Unit: bench.UnitAllocs}, "at most 1 allocs/task: 1.00: met"},
		{bench.Target{AtMost: 1, Unit: bench.UnitPeak}, "at most 1 peak bytes: : not measured"},
	} {
		if tc.target.Subject = bench.Ringpool; tc.target.Unit == "" {
			tc.target.Unit = bench.UnitTime
		}
		v := read(t, field, tc.target).Tables[0].Verdicts()[0]
		if got := v.Goal + ": " + v.Measured + ": " + v.Result(); got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
}

func TestASlowRoundCancelsOutOfTheRatio(t *testing.T) {
	s := read(t, lines("ringpool", 10, 100, 30)+lines("channel", 20, 200, 60)).Tables[0].Standings()[0].Speedup
	if math.Abs(s.Lo-2) > 1e-9 || math.Abs(s.Hi-2) > 1e-9 {
		t.Fatalf("got %+v, want 2 with no spread", s)
	}
}

func TestTableShowsMediansInCatalogueOrder(t *testing.T) {
	var got []string
	for _, cells := range read(t, field).Tables[0].Cells() {
		got = append(got, strings.Join(cells, ","))
	}
	want := []string{
		"contender,ns/task,spread,allocs/task,of ideal,ringpool's lead",
		"ringpool,10.0,±0%,1.00,80%,",
		"channel,30.0,±28%,1.00,27%,3.00x",
		"mutex,50.0,±0%,1.00,16%,5.00x",
		"(ideal),8.00,±0%,1.00,100%,",
		"pond,25.0,±0%,1.00,32%,2.50x",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestASweepGivesATableForEachProcs(t *testing.T) {
	set := read(t, lines("ringpool", 10)+"BenchmarkPool/w/ringpool 1 20 ns/op\n")
	if len(set.Tables) != 2 || set.Tables[0].Title != "w, GOMAXPROCS 1" || set.Tables[1].Title != "w, GOMAXPROCS 2" {
		t.Fatalf("got %+v", set.Tables)
	}
}

func TestResultsThatDoNotFitAreRefused(t *testing.T) {
	for want, text := range map[string]string{
		"no benchmark results": "PASS\n",
		"cut off":              field,
		"no such workload":     "BenchmarkPool/gone/ringpool 1 1 ns/op\nPASS\n",
		"no figure in ns/op":   "BenchmarkPool/w/ringpool 1 1 B/op\nPASS\n",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
