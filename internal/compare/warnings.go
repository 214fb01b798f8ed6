package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ringpool/ringpool/internal/benchfile"
)

// warnings lists what makes the comparison less than it seems.
func warnings(base, head *benchfile.File, r *Report) []string {
	var out []string
	if differ(slices.Concat(base.Machines, head.Machines)) {
		out = append(out, fmt.Sprintf("results come from different machines: %s from %s; %s from %s",
			base.Name, machines(base), head.Name, machines(head)))
	}
	if w := differentProcs(r); w != "" {
		out = append(out, w)
	}
	for _, f := range []*benchfile.File{base, head} {
		if f.Bare {
			out = append(out, f.Name+" lacks go test's header and closing line, so a failed or cut-off run would not show")
		}
	}
	seen := map[string]bool{}
	for _, row := range r.Rows {
		if row.better == 0 && !seen[row.Unit] && len(r.Options.Units) == 0 {
			seen[row.Unit] = true
			out = append(out, "not gated: "+unknownDirection(row.Unit))
		}
	}
	return out
}

// differ reports whether two machines disagree on a field that both of them state.
func differ(all []benchfile.Machine) bool {
	var known benchfile.Machine
	for _, m := range all {
		known = benchfile.Machine{OS: cmp.Or(known.OS, m.OS), Arch: cmp.Or(known.Arch, m.Arch), CPU: cmp.Or(known.CPU, m.CPU)}
		if cmp.Or(m.OS, known.OS) != known.OS || cmp.Or(m.Arch, known.Arch) != known.Arch || cmp.Or(m.CPU, known.CPU) != known.CPU {
			return true
		}
	}
	return false
}

func machines(f *benchfile.File) string {
	var names []string
	for _, m := range f.Machines {
		names = append(names, m.String())
	}
	return cmp.Or(strings.Join(names, " and "), "an unnamed machine")
}

// differentProcs looks for a benchmark that vanished and came back with another GOMAXPROCS suffix.
func differentProcs(r *Report) string {
	// readings yields each stem that a name may have, with the GOMAXPROCS that it then implies.
	readings := func(a Absence, each func(stem benchfile.Key, procs string)) {
		if a.Unit != "" {
			return
		}
		each(a.Key, "1")
		if stem, procs := a.SplitProcs(); procs != "" {
			each(benchfile.Key{Package: a.Package, Name: stem}, procs)
		}
	}
	added := map[benchfile.Key]string{}
	for _, a := range r.Added {
		readings(a, func(stem benchfile.Key, procs string) { added[stem] = procs })
	}
	var warning string
	for _, m := range r.Missing {
		readings(m, func(stem benchfile.Key, procs string) {
			if other, ok := added[stem]; ok && warning == "" {
				warning = fmt.Sprintf("different GOMAXPROCS: %s ran at %s in %s and at %s in %s (go test -cpu sets it)",
					stem, procs, r.Old, other, r.New)
			}
		})
	}
	return warning
}

func nothingInCommon(base, head *benchfile.File, r *Report) error {
	cause := differentProcs(r)
	if cause == "" {
		b, h := base.Benchmarks[0], head.Benchmarks[0]
		cause = fmt.Sprintf("%s starts with %q in %s, %s with %q in %s", base.Name, b.Key, b.Units[0], head.Name, h.Key, h.Units[0])
	}
	return fmt.Errorf("no benchmark in common: %s", cause)
}
