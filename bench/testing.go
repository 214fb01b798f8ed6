package bench

import "testing"

// Benchmark runs the catalogue as sub-benchmarks of b named WORKLOAD/CONTENDER. An iteration is one
// task, or one whole run of a workload of fixed size; either way the figures are per task.
func Benchmark(b *testing.B, peers ...Library) {
	for _, w := range Workloads(peers...) {
		b.Run(w.Name, func(b *testing.B) {
			runner := NewRunner(w)
			for _, c := range w.Contenders {
				b.Run(c.Name, func(b *testing.B) {
					result, err := runner.Run(b.Context(), c, b.N*max(runner.fixedSize(c), 1))
					if err != nil {
						b.Fatal(err)
					}
					b.ReportAllocs()
					for unit, value := range result.Values {
						b.ReportMetric(value, unit)
					}
				})
			}
		})
	}
}
