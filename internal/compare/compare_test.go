package compare

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// samples returns n result lines whose values rise from value in steps of step.
func samples(name string, n int, value, step float64, unit string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "Benchmark%s\t100\t%g %s\n", name, value+step*float64(i), unit)
	}
	return b.String()
}

func timed(name string, ns float64) string { return samples(name, 10, ns, 0.01, "ns/op") }

func inPackage(pkg, lines string) string {
	return "goos: linux\ngoarch: amd64\npkg: " + pkg + "\ncpu: Z80\n" + lines + "PASS\n"
}

// run compares base, from a file, with head, from standard input. Flags follow the names.
func run(t *testing.T, base, head string, flags ...string) (verdict, output string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "old.txt")
	if err := os.WriteFile(path, []byte(base), 0o666); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	err := Run(append([]string{path, "-"}, flags...), strings.NewReader(head), &out)
	switch {
	case err == nil:
		return "pass", out.String()
	case errors.Is(err, ErrRegression):
		return "fail", out.String()
	}
	return "error", out.String() + err.Error()
}

func TestVerdicts(t *testing.T) {
	x := timed("X-8", 100)
	unit := func(n int, value float64, unit string) string { return samples("X-8", n, value, 0, unit) }
	for name, c := range map[string]struct{ base, head, flags, verdict, says string }{
		"same":                      {x, x, "", "pass", "+0.00%"},
		"slower":                    {x, timed("X-8", 115), "", "fail", "+14.99%"},
		"faster":                    {x, timed("X-8", 50), "", "pass", "better"},
		"significant but small":     {x, timed("X-8", 104), "", "pass", "same"},
		"exactly the threshold":     {unit(10, 100, "ns/op"), unit(10, 105, "ns/op"), "", "pass", "+5.00%"},
		"threshold raised":          {x, timed("X-8", 115), "-threshold 20%", "pass", "over 20%"},
		"large but noisy":           {samples("X", 10, 100, 20, "ns/op"), samples("X", 10, 121, 20, "ns/op"), "", "pass", "unsure"},
		"throughput falls":          {unit(10, 100, "MB/s"), unit(10, 80, "MB/s"), "", "fail", "B/s -20.00%"},
		"throughput rises":          {unit(10, 80, "MB/s"), unit(10, 100, "MB/s"), "", "pass", "better"},
		"custom rate falls":         {unit(10, 100, "tasks/s"), unit(10, 80, "tasks/s"), "", "fail", ""},
		"custom latency rises":      {unit(10, 80, "p99-ns"), unit(10, 100, "p99-ns"), "", "fail", "p99-sec"},
		"direction from one file":   {unit(10, 9, "hits"), "Unit hits better=higher\n" + unit(10, 5, "hits"), "", "fail", ""},
		"metadata beats the name":   {unit(10, 9, "errs/s"), "Unit errs/s better=lower\n" + unit(10, 5, "errs/s"), "", "pass", "better"},
		"direction from a flag":     {unit(10, 9, "hits"), unit(10, 5, "hits"), "-better hits=higher", "fail", ""},
		"unknown direction":         {x + unit(10, 9, "hits"), x + unit(10, 5, "hits"), "", "pass", "not gated: hits"},
		"only unknown directions":   {unit(10, 9, "hits"), unit(10, 5, "hits"), "", "error", "-better hits="},
		"files disagree on a unit":  {"Unit u better=lower\n" + x, "Unit u better=higher\n" + x, "", "error", "better=lower"},
		"exact needs one sample":    {"Unit size-B assume=exact\n" + unit(1, 100, "size-B"), unit(1, 110, "size-B"), "", "fail", "exact"},
		"first allocation":          {unit(10, 0, "allocs/op"), unit(10, 1, "allocs/op"), "", "fail", "up from 0"},
		"one allocation in 1000":    {unit(3, 1000, "allocs/op"), unit(3, 1001, "allocs/op"), "-threshold 50", "fail", "+0.10%"},
		"noisy allocations rise":    {samples("X", 10, 1000, 1, "allocs/op"), samples("X", 10, 1010, 1, "allocs/op"), "", "fail", ""},
		"allocations flicker":       {unit(6, 4, "allocs/op") + unit(4, 5, "allocs/op"), unit(4, 4, "allocs/op") + unit(6, 5, "allocs/op"), "", "pass", "unsure"},
		"one sample":                {unit(1, 100, "ns/op"), unit(1, 100, "ns/op"), "", "error", "at least 4"},
		"three samples, far slower": {unit(3, 100, "ns/op"), unit(3, 900, "ns/op"), "", "error", "3 old, 3 new"},
		"NaN":                       {x, x + "BenchmarkX-8 1 NaN ns/op\n", "", "error", "NaN"},
		"infinity, not gated":       {x + "BenchmarkX-8 1 +Inf MB/s\n", x + unit(1, 1, "MB/s"), "-units ns/op", "pass", "invalid"},
		"only chosen units":         {x + unit(3, 1, "allocs/op"), timed("X-8", 200) + unit(3, 1, "allocs/op"), "-units allocs/op", "pass", "worse (not gated)"},
		"chosen unit absent":        {x, x, "-units ns/op,alloc/op", "error", `"alloc/op"`},
		"vanished":                  {x + timed("Y-8", 1), x, "", "fail", "vanished: p.Y-8"},
		"vanished, allowed":         {x + timed("Y-8", 1), x, "-allow-missing", "pass", "vanished: p.Y-8"},
		"unit vanished":             {x + unit(10, 1, "allocs/op"), x, "", "fail", "vanished: p.X-8 allocs/op"},
		"added":                     {x, x + timed("Y-8", 1), "", "pass", "added: p.Y-8"},
		"filtered":                  {x + timed("Y-8", 1), x + timed("Y-8", 9), "-filter .name:X", "pass", ""},
		"nothing in common":         {x, timed("Y-8", 100), "-allow-missing", "error", "no benchmark in common"},
		"other GOMAXPROCS":          {x, timed("X-4", 100), "", "error", "GOMAXPROCS: p.X ran at 8"},
		"GOMAXPROCS 1":              {timed("X/n-64", 1), timed("X/n-64-4", 1), "", "error", "p.X/n-64 ran at 1"},
		"other machine":             {x, "cpu: 6502\n" + x, "", "pass", "different machines"},
		"bad threshold":             {x, x, "-threshold NaN", "error", "percentage"},
		"bad format":                {x, x, "-format xml", "error", "markdown"},
		"three files":               {x, x, "-- -threshold", "error", "got 3"},
	} {
		t.Run(name, func(t *testing.T) {
			verdict, out := run(t, inPackage("p", c.base), inPackage("p", c.head), strings.Fields(c.flags)...)
			if verdict != c.verdict || !strings.Contains(out, c.says) {
				t.Errorf("got %s, want %s saying %q:\n%s", verdict, c.verdict, c.says, out)
			}
		})
	}
}

func TestOneNameInTwoPackagesIsTwoBenchmarks(t *testing.T) {
	base := inPackage("a", timed("X", 100)) + inPackage("b", timed("X", 200))
	head := inPackage("a", timed("X", 200)) + inPackage("b", timed("X", 100))
	if verdict, out := run(t, base, head); verdict != "fail" || !strings.Contains(out, "regression: a.X sec/op") {
		t.Errorf("%s:\n%s", verdict, out)
	}
}

// suite returns 300 noisy benchmarks in three units, the first of them slower by a factor.
func suite(seed uint64, count int, factor float64) string {
	rng := rand.New(rand.NewPCG(seed, 1))
	var b strings.Builder
	for i := range 300 {
		for range count {
			ns := factor * (100 + 30*rng.Float64())
			fmt.Fprintf(&b, "BenchmarkB%d 100 %f ns/op %f MB/s 2 allocs/op\n", i, ns, 1e3/ns)
		}
		factor = 1
	}
	return inPackage("p", b.String())
}

func TestALargeSuiteAllowsForItsSize(t *testing.T) {
	if verdict, _ := run(t, suite(1, 10, 1), suite(2, 10, 1)); verdict != "pass" {
		t.Errorf("noise alone: %s", verdict)
	}
	if verdict, _ := run(t, suite(1, 10, 1), suite(2, 10, 1.4)); verdict != "fail" {
		t.Errorf("one slow benchmark: %s", verdict)
	}
	// 2/C(18,9) is the first to come under 0.05/600.
	if verdict, out := run(t, suite(1, 6, 1), suite(2, 6, 1.4)); verdict != "error" || !strings.Contains(out, "at least 9") {
		t.Errorf("six samples: %s", verdict)
	}
}

type decoded struct {
	Verdict string
	Rows    []struct {
		Name     string
		Old, New struct{ Median, Low, High *float64 }
		Change   *float64 `json:"change_percent"`
		P        float64
	}
}

func decode(t *testing.T, base, head string) (d decoded) {
	t.Helper()
	_, out := run(t, base, head, "-format", "json")
	if err := json.NewDecoder(strings.NewReader(out)).Decode(&d); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	return d
}

func TestJSONHasMediansAndNullForWhatIsNotFinite(t *testing.T) {
	d := decode(t,
		samples("X", 10, 1, 1, "B/op")+samples("Y", 3, 0, 0, "allocs/op"),
		samples("X", 10, 1, 1, "B/op")+samples("Y", 3, 1, 0, "allocs/op"))
	if x := d.Rows[0].Old; *x.Median != 5.5 || *x.Low != 2 || *x.High != 9 {
		t.Errorf("median %v in [%v, %v], want 5.5 in [2, 9]", *x.Median, *x.Low, *x.High)
	}
	if y := d.Rows[1]; d.Verdict != "fail" || y.Change != nil || y.Old.Low != nil {
		t.Errorf("verdict %s, row %+v", d.Verdict, y)
	}
}

func TestTiedSamplesOfUnequalSizeGiveOnePValueBothWays(t *testing.T) {
	a, b := samples("X", 12, 1, 0, "B/op"), samples("X", 1, 1, 0, "B/op")+samples("X", 3, 2, 0, "B/op")
	// All three high values fall among the four with chance C(4,3)/C(16,3).
	const want = 2 * 4.0 / 560
	for _, d := range []decoded{decode(t, a, b), decode(t, b, a)} {
		if p := d.Rows[0].P; p < want*0.999 || p > want*1.001 {
			t.Errorf("p = %v, want %v", p, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "X/a|b`<img>*[l](u)@me\x1b"
	base, head := inPackage("p", timed(name, 1)+timed("Y_*_", 1)), inPackage("p", timed(name, 2))
	_, out := run(t, base, head, "-format", "markdown")
	for _, markup := range []string{"a|b", "b`", "<img", "[l]", "@me", "\x1b", " p.Y_*_"} {
		if strings.Contains(out, markup) {
			t.Errorf("%q is not escaped:\n%s", markup, out)
		}
	}
	if !strings.Contains(out, "| <code>X/a&#124;b") || !strings.Contains(out, "`p.Y_*_`") {
		t.Errorf("names are missing:\n%s", out)
	}
	if _, out := run(t, base, head); strings.Contains(out, "\x1b") {
		t.Errorf("the text report holds an escape character: %q", out)
	}
}
