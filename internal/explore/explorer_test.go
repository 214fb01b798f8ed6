//go:build explore

package explore_test

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/internal/shim"
)

// lostUpdate fails only if a goroutine is preempted between its load and its store.
func lostUpdate() {
	var n shim.Int32
	for range 2 {
		explore.Go(func() { n.Store(n.Load() + 1) })
	}
	explore.Rest()
	explore.Require(n.Load() == 2, "lost an update")
}

// staircase fails only if the goroutines take turns for the given number of preemptions.
func staircase(preemptions int32) func() {
	return func() {
		var turn shim.Int32
		for first := range int32(2) {
			explore.Go(func() {
				for mine := first; mine <= preemptions+1; mine += 2 {
					turn.CompareAndSwap(mine, mine+1)
				}
			})
		}
		explore.Rest()
		explore.Require(turn.Load() < preemptions+2, "reached the top")
	}
}

func wantFailure(t *testing.T, r explore.Result, text string) {
	t.Helper()
	if r.Err == nil || !strings.Contains(r.Err.Error(), text) {
		t.Fatalf("got failure %v after %d runs, want %q", r.Err, r.Runs, text)
	}
}

func TestExplorerFindsARaceAtExactlyItsBound(t *testing.T) {
	for needed := 1; needed <= 4; needed++ {
		script := staircase(int32(needed))
		if r := explore.Exhaust(script, needed-1, explore.Always); !r.Complete {
			t.Errorf("a race that needs %d preemptions showed with fewer: %v", needed, r.Err)
		}
		wantFailure(t, explore.Exhaust(script, needed, explore.Always), "reached the top")
	}
}

func TestExplorerSamplesDeepRacesRepeatably(t *testing.T) {
	sample := func() explore.Result {
		return explore.Sample(staircase(4), 1, func(runs int) bool { return runs < 100_000 })
	}
	first, second := sample(), sample()
	wantFailure(t, first, "reached the top")
	if first.Runs != second.Runs || !slices.Equal(first.Schedule, second.Schedule) {
		t.Errorf("one seed gave %v and then %v", first, second)
	}
}

func TestExplorerReplaysAPrintedSchedule(t *testing.T) {
	for _, r := range []explore.Result{explore.Exhaust(lostUpdate, 1, explore.Always), explore.Sample(lostUpdate, 1, explore.Always)} {
		schedule, err := explore.ParseSchedule(r.Schedule.String())
		if err != nil {
			t.Fatal(err)
		}
		listing, err := explore.Replay(lostUpdate, schedule)
		wantFailure(t, explore.Result{Err: err}, "lost an update")
		if !strings.Contains(listing, "explorer_test.go:") {
			t.Errorf("the listing names no source line:\n%s", listing)
		}
	}
}

func TestExplorerRefusesABadSchedule(t *testing.T) {
	for _, text := range []string{"", "3", "1:0,x:1", "1:0:2"} {
		if _, err := explore.ParseSchedule(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	schedule, _ := explore.ParseSchedule("1:0,2:9")
	_, err := explore.Replay(lostUpdate, schedule)
	wantFailure(t, explore.Result{Err: err}, "does not fit")
}

func TestExplorerReports(t *testing.T) {
	calls := 0
	for _, c := range []struct {
		name, want string
		script     func()
	}{
		{"locks taken in opposite orders", "deadlock", func() {
			var mu [2]shim.Mutex
			for i := range 2 {
				explore.Go(func() { mu[i].Lock(); mu[1-i].Lock(); mu[0].Unlock(); mu[1].Unlock() })
			}
		}},
		{"a lost wake-up", "deadlock", func() {
			var work, asleep shim.Bool
			wake := make(chan struct{}, 1)
			explore.Go(func() {
				if work.Store(true); asleep.Load() {
					shim.Signal(wake)
				}
			})
			if !work.Load() {
				asleep.Store(true)
				shim.Recv(wake)
			}
		}},
		{"a spin that nobody ends", "livelock", func() {
			for never := new(shim.Bool); !never.Load(); {
				shim.Yield()
			}
		}},
		{"a spin that does not yield", "livelock", func() {
			for never := new(shim.Bool); !never.Load(); {
				shim.Spin(1)
			}
		}},
		{"a panic", "panic: planted", func() { explore.Go(func() { panic("planted") }) }},
		{"a timer that beats its Stop", "too late", func() {
			explore.Require(shim.AfterFunc(time.Hour, func() {}).Stop(), "too late")
		}},
		{"either arm of a select", "second arm", func() {
			c := make(chan struct{})
			shim.Close(c)
			explore.Require(shim.Recv2(c, c), "second arm")
		}},
		{"a context's callback", "called back", func() {
			ctx, cancel := context.WithCancel(context.Background())
			shim.OnDone(ctx, func() { explore.Failf("called back") })
			cancel()
		}},
		{"a script that varies", "not deterministic", func() {
			for range calls {
				new(shim.Bool).Load()
			}
			calls = 3
			explore.Unexplored(func() { new(shim.Bool).Load() })
			explore.Choose(2)
		}},
	} {
		t.Run(c.name, func(t *testing.T) { wantFailure(t, explore.Exhaust(c.script, 1, explore.Always), c.want) })
	}
}

func TestExplorerAccepts(t *testing.T) {
	t.Run("spinners that wait for a third goroutine", func(t *testing.T) {
		explore.Check(t, 3, func() {
			var done shim.Bool
			var spins shim.Int32
			for range 2 {
				explore.Go(func() {
					for !done.Load() {
						spins.Add(1)
						shim.Yield()
					}
				})
			}
			explore.Go(func() { done.Store(true) })
		})
	})
	t.Run("Goexit", func(t *testing.T) {
		explore.Check(t, 2, func() {
			var unwound shim.Bool
			explore.Go(func() { defer unwound.Store(true); runtime.Goexit() })
			explore.Rest()
			explore.Require(unwound.Load(), "the deferred call did not run")
		})
	})
	t.Run("timers that are never early", func(t *testing.T) {
		explore.Check(t, 2, func() {
			start, rung := shim.Now(), 0
			for _, d := range []time.Duration{time.Hour, time.Second} {
				shim.AfterFunc(d, func() { rung++; explore.Require(shim.Since(start) >= d, "early") })
			}
			explore.Sleep(2 * time.Hour)
			explore.Rest()
			explore.Require(rung == 2, "%d timers rang", rung)
		})
	})
}
