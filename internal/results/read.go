// Package results turns saved measurements of the bench catalogue into medians, ratios and verdicts.
package results

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/internal/benchfile"
)

// A Set is the results of one run.
type Set struct {
	Header map[string]string // the file's configuration lines
	Tables []*Table          // in the catalogue's order, then by GOMAXPROCS
}

// A Table is the results of one workload at one GOMAXPROCS.
type Table struct {
	Workload bench.Workload
	Procs    int
	// Title is the workload's name, with the GOMAXPROCS if the run had several.
	Title string
	Rows  []*Row // in the catalogue's order, then peers by name
}

// A Row is one contender's results.
type Row struct {
	Name    string
	Role    bench.Role
	Samples map[string][]float64 // by unit, in the order of the rounds
}

// Read parses raw, the output of a finished run, and files it under the workloads of catalogue.
// A contender that the catalogue lacks is taken for a peer. Errors begin with name.
func Read(raw []byte, name string, catalogue []bench.Workload) (*Set, error) {
	file, err := benchfile.Read(bytes.NewReader(raw), name, benchfile.Options{})
	if err != nil {
		return nil, err
	}
	set := &Set{Header: header(raw)}
	for _, b := range file.Benchmarks {
		if err := set.add(b, catalogue); err != nil {
			return nil, fmt.Errorf("%s: Benchmark%s: %w", name, b.Name, err)
		}
	}
	slices.SortFunc(set.Tables, func(a, b *Table) int {
		return cmp.Or(find(catalogue, a.Workload.Name)-find(catalogue, b.Workload.Name), a.Procs-b.Procs)
	})
	swept := slices.ContainsFunc(set.Tables, func(t *Table) bool { return t.Procs != set.Tables[0].Procs })
	for _, t := range set.Tables {
		if swept && t.Workload.Procs == 0 {
			t.Title += fmt.Sprintf(", GOMAXPROCS %d", t.Procs)
		}
		slices.SortFunc(t.Rows, func(a, b *Row) int {
			return cmp.Or(t.place(a.Name)-t.place(b.Name), cmp.Compare(a.Name, b.Name))
		})
	}
	return set, nil
}

func header(raw []byte) map[string]string {
	lines := map[string]string{}
	for reader := benchfmt.NewReader(bytes.NewReader(raw), ""); reader.Scan(); {
		if result, ok := reader.Result().(*benchfmt.Result); ok {
			for _, c := range result.Config {
				lines[c.Key] = string(c.Value)
			}
			break
		}
	}
	return lines
}

func (s *Set) add(b *benchfile.Benchmark, catalogue []bench.Workload) error {
	stem, digits := b.SplitProcs()
	procs, err := strconv.Atoi(cmp.Or(digits, "1"))
	if err != nil {
		return err
	}
	parts := strings.Split(stem, "/")
	if len(parts) != 3 || parts[0] != "Pool" || find(catalogue, parts[1]) < 0 {
		return errors.New("no such workload in this version")
	}
	w := catalogue[find(catalogue, parts[1])]

	at := slices.IndexFunc(s.Tables, func(t *Table) bool { return t.Workload.Name == w.Name && t.Procs == procs })
	if at < 0 {
		at = len(s.Tables)
		s.Tables = append(s.Tables, &Table{Workload: w, Procs: procs, Title: w.Name})
	}
	table := s.Tables[at]

	row := &Row{Name: parts[2], Role: bench.Peer, Samples: map[string][]float64{}}
	if i := table.place(row.Name); i < len(w.Contenders) {
		row.Role = w.Contenders[i].Role
	}
	for _, c := range columns {
		factor, tidied := benchunit.Tidy(1, c.unit) // the reader has turned ns into seconds
		for _, v := range b.Samples[tidied] {
			row.Samples[c.unit] = append(row.Samples[c.unit], v/factor)
		}
	}
	for _, unit := range []string{bench.UnitTime, w.Unit} {
		if len(row.Samples[unit]) == 0 {
			return fmt.Errorf("no figure in %s", unit)
		}
	}
	table.Rows = append(table.Rows, row)
	return nil
}

func find(catalogue []bench.Workload, name string) int {
	return slices.IndexFunc(catalogue, func(w bench.Workload) bool { return w.Name == name })
}

// place returns a contender's index in the catalogue, or one past the end.
func (t *Table) place(name string) int {
	if i := slices.IndexFunc(t.Workload.Contenders, func(c bench.Contender) bool { return c.Name == name }); i >= 0 {
		return i
	}
	return len(t.Workload.Contenders)
}
