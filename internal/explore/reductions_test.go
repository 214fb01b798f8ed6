//go:build explore

package explore_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/internal/shim"
)

// randomProgram returns a script of three goroutines that adds all they saw to outcomes.
func randomProgram(seed uint64, outcomes map[string]bool) func() {
	return func() {
		var (
			words [4]shim.Int32
			mu    shim.Mutex
			saw   [3][]any
			start = shim.Now()
			token = make(chan struct{}, 1)
		)
		ctx, cancel := explore.WithCancel()
		for g := range saw {
			rng := rand.New(rand.NewPCG(seed, uint64(g)))
			note := func(v any) { saw[g] = append(saw[g], v) }
			explore.Go(func() {
				for i := range 4 {
					w, mine := &words[rng.IntN(len(words))], int32(10*g+i+1)
					switch rng.IntN(20) {
					case 0, 1, 2:
						w.Store(mine)
					case 3, 4, 5:
						note(w.CompareAndSwap(0, mine))
					case 6, 7:
						mu.Lock()
						note(w.Add(100))
						mu.Unlock()
					case 8:
						shim.Signal(token)
					case 9:
						shim.AfterFunc(time.Second, cancel)
						note(shim.Recv2(token, ctx.Done()))
					case 10:
						note(shim.Since(start))
					case 11:
						note(ctx.Err())
					case 12:
						shim.Yield()
					default:
						if v := w.Load(); v != 0 { // so that later steps depend on earlier ones
							note(v + words[v%4].Load())
						}
					}
				}
			})
		}
		explore.Rest()
		explore.Unexplored(func() {
			explore.Sleep(time.Minute)
			outcomes[fmt.Sprint(saw, words[0].Load(), words[1].Load(), words[2].Load(), words[3].Load())] = true
		})
	}
}

func TestExplorerReductionsLoseNoOutcome(t *testing.T) {
	var all, reduced int
	for seed := range uint64(60) {
		bound := 1 + int(seed%2)
		want, got := map[string]bool{}, map[string]bool{}
		full := explore.ExhaustUnreduced(randomProgram(seed, want), bound)
		short := explore.Exhaust(randomProgram(seed, got), bound, explore.Always)
		if !full.Complete || !short.Complete || !maps.Equal(got, want) {
			t.Fatalf("program %d: %d outcomes (%v), but %d without reductions (%v)", seed, len(got), short.Err, len(want), full.Err)
		}
		all, reduced = all+full.Runs, reduced+short.Runs
	}
	if t.Logf("%d runs instead of %d", reduced, all); reduced >= all {
		t.Error("the reductions saved nothing")
	}
}
