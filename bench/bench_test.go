package bench_test

import (
	"testing"

	"github.com/ringpool/ringpool/bench"
)

func BenchmarkPool(b *testing.B) { bench.Benchmark(b) }
