package measure

import (
	"fmt"
	"io"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/perf/benchfmt"

	"github.com/ringpool/ringpool/bench"
)

// Module is the path of the root module.
const Module = "github.com/ringpool/ringpool"

// Name returns the name that go test gives a row, without the leading "Benchmark".
func Name(workload, contender string, procs int) string {
	name := "Pool/" + workload + "/" + contender
	if procs != 1 {
		name += "-" + strconv.Itoa(procs)
	}
	return name
}

// A writer writes results as go test -bench would, under a header that describes the run.
type writer struct {
	out    io.Writer
	lines  *benchfmt.Writer
	header []benchfmt.Config
}

func newWriter(out io.Writer, c Config) *writer {
	w := &writer{out: out, lines: benchfmt.NewWriter(out)}
	for _, line := range [][2]string{
		{"goos", runtime.GOOS},
		{"goarch", runtime.GOARCH},
		{"pkg", Module + "/bench"},
		{"cpu", cpuid.CPU.BrandName},
		{"cores", strconv.Itoa(runtime.NumCPU())},
		{"go", runtime.Version()},
		{"modules", modules()},
		{"date", time.Now().UTC().Format(time.DateOnly)},
		{"run-time", c.Time.String()},
	} {
		w.header = append(w.header, benchfmt.Config{Key: line[0], Value: []byte(line[1]), File: true})
	}
	return w
}

// modules lists the other modules linked into this program, as path@version.
func modules() string {
	var list []string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path != Module {
				list = append(list, dep.Path+"@"+dep.Version)
			}
		}
	}
	return strings.Join(list, " ")
}

func (w *writer) write(name string, result bench.Result) error {
	values := []benchfmt.Value{{Value: result.Values[bench.UnitTime], Unit: bench.UnitTime}}
	for _, unit := range slices.Sorted(maps.Keys(result.Values)) {
		if unit != bench.UnitTime {
			values = append(values, benchfmt.Value{Value: result.Values[unit], Unit: unit})
		}
	}
	return w.lines.Write(&benchfmt.Result{Config: w.header, Name: benchfmt.Name(name), Iters: result.Tasks, Values: values})
}

// close marks the run as finished, as go test does.
func (w *writer) close() error {
	_, err := fmt.Fprintln(w.out, "PASS")
	return err
}
