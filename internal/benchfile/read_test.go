package benchfile

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchproc"
	"golang.org/x/text/encoding/unicode"
)

const (
	header  = "goos: linux\ngoarch: amd64\npkg: ex/a\ncpu: Z80\n"
	first   = "BenchmarkX-2   \t     100\t        10.00 ns/op\t       1 allocs/op\n"
	second  = "BenchmarkX-2   \t     100\t        20.00 ns/op\t       2 allocs/op\n"
	trailer = "PASS\nok  \tex/a\t0.030s\n"
	clean   = header + first + second + trailer
)

func read(t *testing.T, text string, opts Options) *File {
	t.Helper()
	f, err := Read(strings.NewReader(text), "in", opts)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func event(action, pkg, output string) string {
	b, _ := json.Marshal(struct{ Time, Action, Package, Output string }{"2026-01-01T00:00:00Z", action, pkg, output})
	return string(b) + "\n"
}

// events cuts text into output events of seven bytes, so that every line is split.
func events(pkg, text string) []string {
	out := []string{event("start", pkg, "")}
	for piece := range slices.Chunk([]byte(text), 7) {
		out = append(out, event("output", pkg, string(piece)))
	}
	return append(out, event("pass", pkg, ""))
}

func TestEveryWayOfSavingARunReadsTheSame(t *testing.T) {
	want := read(t, clean, Options{})
	if got := want.Find(Key{"ex/a", "X-2"}).Samples["allocs/op"]; !slices.Equal(got, []float64{1, 2}) {
		t.Fatalf("allocs/op = %v", got)
	}
	utf16 := func(order unicode.Endianness, text string) string {
		out, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return out
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	between := func(text string) string { return header + first + text + second + trailer }
	asJSON := strings.Join(events("ex/a", clean), "")
	for name, text := range map[string]string{
		"CRLF":               crlf,
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark":    "\ufeff" + clean,
		"UTF-16LE":           utf16(unicode.LittleEndian, crlf),
		"UTF-16BE":           utf16(unicode.BigEndian, clean),
		"no final newline":   strings.TrimSpace(clean),
		"tabs made spaces":   strings.ReplaceAll(clean, "\t", "  "),
		"binary run by hand": header + first + second + "PASS\n",
		"two runs appended":  header + first + trailer + "\ufeff" + header + second + trailer,
		"JSON":               "go: downloading x v1.0.0\n" + asJSON,
		"JSON in UTF-16":     utf16(unicode.LittleEndian, strings.ReplaceAll(asJSON, "\n", "\r\n")),
		"verbose":            between("BenchmarkX\n    a_test.go:5: BenchmarkX-2 \t1\t5 ns/op\n--- SKIP: BenchmarkY\n"),
		"log lines":          between("Benchmarking 5 things\nBenchmarkX 100\nUnit tests are next\nok then\nFAIL to dial, retrying\n"),
		"logs like headers":  between("pkg: other\ncpu: 93%\nlevel: debug\n"),
		"JSON logs":          between(`{"action":"fail","package":"p"}` + "\n{\"Time\":oops\n"),
		"recovered panic":    between("panic: handled\n"),
		"very long line":     between(strings.Repeat("x", 100_000) + "\n"),
		"no measurements":    between("BenchmarkQuiet-2 \t     100\n"),
		"print before name":  between("dots..."),
		"print after name":   header + strings.Replace(first, "\t", "\thello 100\nagain\n", 1) + second + trailer,
		"print, no newline":  header + strings.Replace(first, "\t     ", "\tn=99999999999999999999", 1) + second + trailer,
	} {
		t.Run(name, func(t *testing.T) {
			if got := read(t, text, Options{}); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v %+v\nwant %+v", got, got.Benchmarks[0], want.Benchmarks[0])
			}
		})
	}
}

func TestInterleavedPackagesKeepTheirOwnResults(t *testing.T) {
	a := events("ex/a", header+first+trailer)
	b := events("ex/b", strings.ReplaceAll(header+second+trailer, "ex/a", "ex/b"))
	var text string
	for i := range a {
		text += a[i] + b[i]
	}
	f := read(t, text, Options{})
	for pkg, want := range map[string]float64{"ex/a": 1, "ex/b": 2} {
		if got := f.Find(Key{pkg, "X-2"}).Samples["allocs/op"]; !slices.Equal(got, []float64{want}) {
			t.Errorf("%s: %v, want %v", pkg, got, want)
		}
	}
}

func TestBadRunsAreRefusedWithTheCause(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		err   error
		cause string
	}{
		"empty":             {"", ErrEmpty, "empty"},
		"tests only":        {trailer, ErrEmpty, "go test -bench"},
		"failed benchmark":  {header + "BenchmarkX-2 \t--- FAIL: BenchmarkX-2\n", ErrFailed, "in:5:"},
		"failed build":      {clean + "FAIL\tex/b [build failed]\n", ErrFailed, "ex/b [build failed]"},
		"panic":             {header + "BenchmarkX-2 \tpanic: boom\nexit status 2\nFAIL\tex/a\t0.1s\n", ErrFailed, "boom"},
		"panic, no trailer": {first + "panic: boom\n", ErrFailed, "boom"},
		"JSON failure":      {event("start", "ex/a", "") + event("fail", "ex/a", ""), ErrFailed, "ex/a"},
		"JSON never ends":   {strings.Join(events("ex/a", clean), "") + event("start", "ex/b", ""), ErrUnfinished, "ex/b"},
		"half an event":     {strings.Join(events("ex/a", clean), "") + `{"Time":"20`, ErrCutOff, "JSON"},
		"cut, then rerun":   {header + first + clean, ErrUnfinished, "in:6:"},
		"name alone":        {header + "BenchmarkY-2 \t\n" + first + trailer, ErrCutOff, "BenchmarkY-2"},
		"bare half line":    {first + strings.TrimSuffix(second, "s/op\n"), ErrCutOff, "middle of a line"},
		"decimal comma":     {"BenchmarkX 100 1,5 ns/op\n", nil, "1,5"},
		"bad number":        {"BenchmarkX 100 1.5.1 ns/op\n", nil, "1.5.1"},
		"units disagree":    {"Unit x better=lower\nUnit x better=higher\n" + clean, nil, "already set"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Read(strings.NewReader(c.text), "in", Options{})
			if err == nil || c.err != nil && !errors.Is(err, c.err) || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("got %v, want %v naming %q", err, c.err, c.cause)
			}
		})
	}
}

func TestARunCutAtAnyByteIsRefused(t *testing.T) {
	for _, text := range []string{clean, strings.Join(events("ex/a", header+first+second), "")} {
		end := len(text) - 1
		if i := strings.Index(text, "PASS"); i >= 0 {
			end = i + len("PASS")
		}
		for n := range end {
			if _, err := Read(strings.NewReader(text[:n]), "in", Options{}); err == nil {
				t.Fatalf("accepted %q", text[:n])
			}
		}
	}
}

func TestResultsWithoutAClosingLine(t *testing.T) {
	if f := read(t, first+strings.TrimSpace(second), Options{}); !f.Bare {
		t.Error("bare result lines are not marked")
	}
	f := read(t, header+first+"pkg: ex/b\n"+second, Options{AllowUnfinished: true})
	if len(f.Benchmarks) != 2 {
		t.Errorf("got %d benchmarks, want one for each package", len(f.Benchmarks))
	}
}

func TestZeroAndNonFiniteValuesKeepTheBaseUnit(t *testing.T) {
	b := read(t, "BenchmarkX 1 0 ns/op\nBenchmarkX 1 +Inf ns/op\nBenchmarkX 1 NaN ns/op\n", Options{}).Benchmarks[0]
	if s := b.Samples["sec/op"]; len(s) != 3 || s[0] != 0 || !math.IsInf(s[1], 1) || !math.IsNaN(s[2]) {
		t.Errorf("samples = %v", b.Samples)
	}
}

func TestFilterSelectsPackagesAndUnits(t *testing.T) {
	filter, err := benchproc.NewFilter(`pkg:"ex/b" .unit:allocs/op`)
	if err != nil {
		t.Fatal(err)
	}
	f := read(t, clean+strings.ReplaceAll(clean, "ex/a", "ex/b"), Options{Filter: filter})
	if b := f.Benchmarks; len(b) != 1 || b[0].Package != "ex/b" || !slices.Equal(b[0].Units, []string{"allocs/op"}) {
		t.Errorf("kept %d benchmarks, the first %+v", len(b), b[0])
	}
}
