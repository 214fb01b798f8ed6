package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ringpool/ringpool/internal/compare"
)

// simulate decides on one package whose binary prints lines(side, isRerun) as its results.
func simulate(t *testing.T, lines func(side int, rerun bool) string) (report *compare.Report, order []int, err error) {
	t.Helper()
	cfg, err := parseConfig([]string{"-base", "x"}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	m := &meter{config: cfg, names: [2]string{"base", "head"}, log: io.Discard}
	m.sample = func(_ context.Context, side int, j job) ([]byte, error) {
		order = append(order, side)
		return []byte("goos: linux\npkg: p\n" + lines(side, j.pattern != ".") + "PASS\n"), nil
	}
	report, err = m.decide(t.Context(), []job{{"p", ".", [2]bool{true, true}}})
	if err == nil {
		err = report.Err()
	}
	return report, order, err
}

// timing returns a result line that is slow by the given factors on the head side.
func timing(seed uint64, noise, first, again float64) func(int, bool) string {
	rng := rand.New(rand.NewPCG(seed, 1))
	return func(side int, rerun bool) string {
		ns := 100 * (1 + noise*rng.Float64())
		if side == head && rerun {
			ns *= again
		} else if side == head {
			ns *= first
		}
		return fmt.Sprintf("BenchmarkX-2 1 %f ns/op\n", ns)
	}
}

func TestSidesTakeTurnsToGoFirst(t *testing.T) {
	_, order, err := simulate(t, timing(1, 0.01, 1, 1))
	if want := slices.Repeat([]int{base, head, head, base}, 10); err != nil || !slices.Equal(order, want) {
		t.Errorf("order %v, error %v", order, err)
	}
}

func TestASlowdownThatDoesNotRepeatPasses(t *testing.T) {
	report, _, err := simulate(t, timing(1, 0.01, 1.5, 1))
	if err != nil || !report.Rows[0].Rerun {
		t.Errorf("error %v, row %+v", err, report.Rows[0])
	}
}

func TestASlowdownThatRepeatsFailsAfterOneRerun(t *testing.T) {
	_, order, err := simulate(t, timing(1, 0.01, 1.15, 1.15))
	if !errors.Is(err, compare.ErrRegression) || len(order) != 80 {
		t.Errorf("error %v after %d runs", err, len(order))
	}
}

func TestASlowdownThatFirstLooksSmallIsStillCaught(t *testing.T) {
	if _, _, err := simulate(t, timing(1, 0.01, 1.04, 1.15)); !errors.Is(err, compare.ErrRegression) {
		t.Errorf("error %v", err)
	}
}

func TestNoiseTwiceTheSlowdownNeitherFakesNorHidesIt(t *testing.T) {
	for seed := range uint64(10) {
		if _, _, err := simulate(t, timing(seed, 0.3, 1, 1)); err != nil {
			t.Errorf("seed %d, same code: %v", seed, err)
		}
		if _, _, err := simulate(t, timing(seed, 0.3, 1.15, 1.15)); !errors.Is(err, compare.ErrRegression) {
			t.Errorf("seed %d, 15%% slower: %v", seed, err)
		}
	}
}

func TestUnitMetadataReachesTheReruns(t *testing.T) {
	_, _, err := simulate(t, func(side int, rerun bool) string {
		text := fmt.Sprintf("BenchmarkX 1 %d hits\n", 9-side)
		if !rerun {
			text += "Unit hits better=higher\n"
		}
		return text
	})
	if !errors.Is(err, compare.ErrRegression) {
		t.Errorf("error %v", err)
	}
}

func TestASuspectThatCannotRunAloneIsNoPass(t *testing.T) {
	_, _, err := simulate(t, func(side int, rerun bool) string {
		text := fmt.Sprintf("BenchmarkY 1 %d ns/op\n", 1+side)
		if rerun {
			return "BenchmarkY 1 1 ns/op\n"
		}
		return text + strings.Replace(text, "Y", "X", 1)
	})
	if err == nil || !strings.Contains(err.Error(), "p.X looks worse") {
		t.Errorf("error %v", err)
	}
}
