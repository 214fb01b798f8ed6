// Package benchfile reads the output of go test -bench as people save it: plain or -json, in UTF-8
// or UTF-16, with log lines anywhere. It refuses output from a run that failed or did not finish.
//
// The package finds the results among the other text. Parsing them is left to x/perf's benchfmt.
package benchfile

import (
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"
)

// A File holds the measurements of one or more finished runs.
type File struct {
	// Name says where the results came from, for messages.
	Name string
	// Benchmarks are in order of first appearance.
	Benchmarks []*Benchmark
	// Units holds the metadata of the file's "Unit" lines.
	Units benchfmt.UnitMetadataMap
	// Machines lists the distinct machines that the results name.
	Machines []Machine
	// Bare reports that some results had neither go test's header nor its closing line,
	// so nothing shows whether their run finished.
	Bare bool

	byKey map[Key]*Benchmark
}

// A Key identifies a benchmark. Name lacks the "Benchmark" prefix and keeps the GOMAXPROCS suffix.
type Key struct {
	Package string `json:"package"`
	Name    string `json:"name"`
}

// String returns the name, qualified by the package if that is known.
func (k Key) String() string {
	if k.Package == "" {
		return k.Name
	}
	return k.Package + "." + k.Name
}

// SplitProcs splits the name into a stem and the digits of a final "-N". The testing package adds
// no suffix at GOMAXPROCS 1, so procs may be empty, or may be part of a name such as "size-64".
func (k Key) SplitProcs() (stem, procs string) {
	_, parts := benchfmt.Name(k.Name).Parts()
	if n := len(parts); n > 0 && parts[n-1][0] == '-' {
		return strings.TrimSuffix(k.Name, string(parts[n-1])), string(parts[n-1][1:])
	}
	return k.Name, ""
}

// A Benchmark holds every sample of one benchmark.
type Benchmark struct {
	Key
	// Units are in order of first appearance, in base form: "sec/op" for "ns/op", "B/s" for "MB/s".
	Units []string
	// Samples maps each of Units to its values, in the order measured.
	Samples map[string][]float64
}

// A Machine is what go test's header says of the computer. A field that it left out is empty.
type Machine struct{ OS, Arch, CPU string }

// String describes the machine in one line.
func (m Machine) String() string {
	return strings.TrimSpace(strings.Trim(m.OS+"/"+m.Arch, "/") + " " + m.CPU)
}

// Find returns the benchmark with the given key, or nil.
func (f *File) Find(k Key) *Benchmark { return f.byKey[k] }

func (f *File) add(pkg string, m Machine, res *benchfmt.Result) {
	key := Key{pkg, res.Name.String()}
	b := f.byKey[key]
	if b == nil {
		b = &Benchmark{Key: key, Samples: map[string][]float64{}}
		f.byKey[key] = b
		f.Benchmarks = append(f.Benchmarks, b)
	}
	for _, v := range res.Values {
		// benchfmt leaves the unit as written when scaling does not change the value: "0 ns/op".
		value, unit := benchunit.Tidy(v.Value, v.Unit)
		if b.Samples[unit] == nil {
			b.Units = append(b.Units, unit)
		}
		b.Samples[unit] = append(b.Samples[unit], value)
	}
	if m != (Machine{}) && !slices.Contains(f.Machines, m) {
		f.Machines = append(f.Machines, m)
	}
}
