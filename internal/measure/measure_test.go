package measure_test

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/internal/benchfile"
	"github.com/ringpool/ringpool/internal/measure"
)

func run(t *testing.T, c measure.Config, peers ...bench.Library) (string, error) {
	t.Helper()
	if c.Time == 0 {
		c.Time = time.Microsecond
	}
	var out bytes.Buffer
	err := measure.Run(t.Context(), c, bench.Workloads(peers...), &out, io.Discard)
	return out.String(), err
}

// names returns the name on each result line, after "BenchmarkPool/".
func names(out string) []string {
	var found []string
	for _, m := range regexp.MustCompile(`(?m)^BenchmarkPool/(\S+)`).FindAllStringSubmatch(out, -1) {
		found = append(found, m[1])
	}
	return found
}

func TestEachRoundStartsWithTheNextContender(t *testing.T) {
	out, err := run(t, measure.Config{Workloads: "^batch$", Contenders: "ringpool|channel|mutex", Rounds: 3, Procs: "1"})
	got := strings.ReplaceAll(strings.Join(names(out), " "), "batch/", "")
	if want := "ringpool channel mutex channel mutex ringpool mutex ringpool channel"; got != want || err != nil {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func TestSweepNamesResultsAsGoTestDoesAndRestoresProcs(t *testing.T) {
	before := runtime.GOMAXPROCS(0)
	out, err := run(t, measure.Config{Workloads: "^typed$|^procs-8$", Contenders: "channel", Rounds: 1, Procs: "3, 1,3"})
	if want := []string{"typed/channel", "typed/channel-3", "procs-8/channel"}; !slices.Equal(names(out), want) || err != nil {
		t.Errorf("got %q, %v; want %q", names(out), err, want)
	}
	if now := runtime.GOMAXPROCS(0); now != before {
		t.Errorf("GOMAXPROCS went from %d to %d", before, now)
	}
}

func TestOutputReadsAsAFinishedRun(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "cpu.prof")
	out, err := run(t, measure.Config{Workloads: "^typed$", Rounds: 2, CPUProfile: profile})
	if err != nil {
		t.Fatal(err)
	}
	file, err := benchfile.Read(strings.NewReader(out), "out", benchfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(file.Benchmarks) != 2 || len(file.Benchmarks[0].Samples["sec/op"]) != 2 {
		t.Errorf("want 2 contenders with 2 samples each, got\n%s", out)
	}
	if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
		t.Errorf("no profile: %v", err)
	}
}

func TestALostTaskFailsTheRun(t *testing.T) {
	lossy := bench.Library{Name: "lossy", Entries: map[bench.Entry]bench.Opener{
		bench.Typed: func(_ bench.Shape, tasks *bench.Tasks) (bench.Pool, error) {
			return bench.Pool{Close: bench.Closer(nil), Submit: func(lo, hi int) error {
				for i := lo + 1; i < hi; i++ {
					tasks.Run(i)
				}
				return nil
			}}, nil
		},
	}}
	out, err := run(t, measure.Config{Workloads: "^typed$"}, lossy)
	if err == nil || !strings.Contains(err.Error(), "typed/lossy: task 0") || strings.Contains(out, "PASS") {
		t.Fatalf("got %v after\n%s", err, out)
	}
}

func TestOnlyQuickWorkloadsRunUnlessAsked(t *testing.T) {
	for _, tc := range []struct {
		config measure.Config
		hooks  bool
	}{{measure.Config{}, false}, {measure.Config{All: true}, true}, {measure.Config{Workloads: "batch|hooks"}, true}} {
		tc.config.List = true
		out, err := run(t, tc.config)
		lines := strings.Split(out, "\n")
		if err != nil || !slices.Contains(lines, "batch") || slices.Contains(lines, "hooks") != tc.hooks {
			t.Errorf("%+v: got %v after\n%s", tc.config, err, out)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, c := range map[string]measure.Config{
		"-w: error parsing":  {Workloads: "("},
		"-c: error parsing":  {Contenders: "["},
		"select nothing":     {Contenders: "nobody"},
		"-rounds must not":   {Rounds: -1},
		"-time must be":      {Time: -time.Second},
		`-procs: "0" is not`: {Procs: "1,0"},
		`-procs: "" is not`:  {Procs: "1,"},
		"absent":             {CPUProfile: filepath.Join(t.TempDir(), "absent", "cpu.prof")},
	} {
		if out, err := run(t, c); err == nil || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("got %q, %v; want an error with %q", out, err, want)
		}
	}
}

func TestArgsCarryEverySetting(t *testing.T) {
	want := measure.Config{
		Workloads: "-a b", Contenders: "c=d", All: true, Rounds: 2, Time: time.Second, Procs: "1,2", CPUProfile: "p", List: true,
	}
	var got measure.Config
	fs := flag.NewFlagSet("", flag.ContinueOnError)
	got.Register(fs)
	if err := fs.Parse(want.Args()); err != nil || got != want {
		t.Fatalf("got %+v, %v", got, err)
	}
}
