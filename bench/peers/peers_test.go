package peers_test

import (
	"slices"
	"testing"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/bench/peers"
)

func TestEveryPeerRunsEveryTask(t *testing.T) {
	ran := map[string]bool{}
	for _, w := range bench.Workloads(peers.Libraries()...) {
		runner := bench.NewRunner(w)
		for _, c := range w.Contenders {
			if c.Role != bench.Peer {
				continue
			}
			ran[c.Name] = true
			if _, err := runner.Run(t.Context(), c, 70); err != nil {
				t.Error(err)
			}
		}
	}
	for _, lib := range peers.Libraries() {
		if !ran[lib.Name] {
			t.Errorf("%s is in no workload", lib.Name)
		}
	}
}

func TestEveryTargetHasItsContenders(t *testing.T) {
	for _, w := range bench.Workloads(peers.Libraries()...) {
		for _, target := range w.Targets {
			for _, name := range []string{target.Subject, target.Against} {
				if name != "" && !slices.ContainsFunc(w.Contenders, func(c bench.Contender) bool {
					return c.Name == name ||
						c.Role == bench.Baseline && (name == bench.BestBaseline || name == bench.BestRival) ||
						c.Role == bench.Peer && (name == bench.BestLibrary || name == bench.BestRival)
				}) {
					t.Errorf("%s has a target that needs %q", w.Name, name)
				}
			}
		}
	}
}

func BenchmarkPool(b *testing.B) { bench.Benchmark(b, peers.Libraries()...) }
