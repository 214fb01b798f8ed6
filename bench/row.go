package bench

import (
	"cmp"
	"slices"
)

// A row is a line of the catalogue: what it takes to make a [Workload].
type row struct {
	name, about string
	unit        string // UnitTime if empty
	quick       bool
	tasks       int
	rounds      int
	procs       int

	entries []Entry // each library uses the first that it has; Execute if empty
	shape   Shape
	work    func(i int) // nil for empty tasks
	drive   driver

	needs   Bounds   // a library that limits less does not do this job
	only    []string // if not nil, the only rivals that take part
	without []string // rivals that cannot take this shape
	ideal   bool     // also time the work alone
	subject Opener   // replaces ringpool's usual opener for the entry
	extras  []extra
	targets []Target // if nil, 0.95 times the best rival
}

// An extra is a contender that only one row has.
type extra struct {
	name  string
	role  Role
	open  Opener
	tasks int // if not the row's
}

// A section is a list of rows under a heading.
type section struct {
	title string
	rows  []row
}

// sections puts last the rows that start goroutines by the ten thousand: the runtime never frees
// a goroutine's descriptor, and scans them all in each collection.
func sections() []section {
	return []section{
		{"Throughput", throughputRows()},
		{"Cost against task size", sizeRows()},
		{"Latency", latencyRows()},
		{"Other ways in", entryRows()},
		{"Saturation policies", policyRows()},
		{"Futures, groups and maps", resultRows()},
		{"Lanes", laneRows()},
		{"Queues", queueRows()},
		{"Other shapes", shapeRows()},
		{"Scheduled tasks", timerRows()},
		{"Memory and scale", scaleRows()},
	}
}

// Workloads returns the catalogue. Each workload's contenders are ringpool, the baselines, and
// those of peers that can do its job.
func Workloads(peers ...Library) []Workload {
	peers = append([]Library{xsyncLibrary()}, peers...)
	var workloads []Workload
	for _, s := range sections() {
		for _, r := range s.rows {
			workloads = append(workloads, r.workload(s.title, peers))
		}
	}
	return workloads
}

func (r row) workload(section string, peers []Library) Workload {
	w := Workload{
		Name: r.name, About: r.about, Section: section, Unit: cmp.Or(r.unit, UnitTime),
		Quick: r.quick, Tasks: r.tasks, Rounds: r.rounds, Procs: r.procs,
	}
	add := func(e extra) { w.Contenders = append(w.Contenders, r.contender(e)) }

	if r.subject == nil {
		r.subject = r.opener(ringpoolLibrary())
	}
	add(extra{name: Ringpool, role: Subject, open: r.subject})
	for _, e := range r.extras {
		add(e)
	}
	for _, lib := range baselines() {
		if open := r.rival(lib); open != nil && lib.Bounds >= r.needs {
			add(extra{name: lib.Name, role: Baseline, open: open})
		} else if open != nil {
			add(extra{name: lib.Name, role: Reference, open: open})
		}
	}
	for _, lib := range peers {
		if open := r.rival(lib); open != nil && lib.Bounds >= r.needs {
			add(extra{name: lib.Name, role: Peer, open: open})
		}
	}
	if r.ideal {
		w.Contenders = append(w.Contenders, Contender{Name: Ideal, Role: Reference, run: func(t *trial) error {
			t.tasks.work = r.work
			alone(t, r.shape.Workers)
			return nil
		}})
	}

	if r.targets == nil {
		r.targets = []Target{faster(0.95, BestRival)}
	}
	for _, t := range r.targets {
		w.Targets = append(w.Targets, t.by(cmp.Or(t.Subject, Ringpool)).in(cmp.Or(t.Unit, w.Unit)))
	}
	return w
}

func (r row) contender(e extra) Contender {
	return Contender{Name: e.name, Role: e.role, tasks: e.tasks, run: func(t *trial) error {
		t.tasks.work = r.work
		return r.drive(t, func() (Pool, error) { return e.open(r.shape, t.tasks) })
	}}
}

// rival returns lib's opener for the row, or nil if lib takes no part.
func (r row) rival(lib Library) Opener {
	if slices.Contains(r.without, lib.Name) || r.only != nil && !slices.Contains(r.only, lib.Name) {
		return nil
	}
	return r.opener(lib)
}

func (r row) opener(lib Library) Opener {
	if r.entries == nil {
		return lib.Entries[Execute]
	}
	for _, entry := range r.entries {
		if open := lib.Entries[entry]; open != nil {
			return open
		}
	}
	return nil
}
