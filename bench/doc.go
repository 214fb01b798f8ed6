// Package bench measures ringpool beside other ways of running the same tasks.
//
// [Workloads] returns the catalogue. A [Workload] is one job, done by each of its contenders: a
// ringpool pool, the baselines in this package, and any [Library] passed in. A [Runner] times
// one contender at a time, and fails unless every task ran exactly once.
//
// The benchcmp command interleaves the contenders and prints the comparison. The same rows run
// under go test as BenchmarkPool/WORKLOAD/CONTENDER. docs/benchmarks.md describes the method.
package bench
