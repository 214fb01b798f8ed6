package core_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestStatsAreExactAtRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.WithName("books"), core.WithWorkers(1, 2), core.WithQueue(3), quietly)
		expect.OK(t, p.Execute(crashes["panic"].do))
		synctest.Wait()
		c := occupy(t, p, 5)
		for _, policy := range []core.Policy{core.Abort, core.CallerRuns, core.Discard, core.DiscardOldest} {
			expect.OK(t, p.Reconfigure(core.WithPolicy(policy)))
			expect.Equal(t, "refused", p.Execute(nothing) != nil, policy == core.Abort)
		}
		waitForRoom(t.Context(), p, nothing)
		want := core.Stats{
			Name: "books", Core: 1, Max: 2, Capacity: 3, Workers: 2, Active: 2, LargestWorkers: 2, Queued: 3, Waiting: 1,
			Accepted: 9, Completed: 1, Panicked: 1, Rejected: 1, Discarded: 2, CallerRan: 1,
		}
		expect.Equal(t, "saturated", atRest(p), want)
		p.ShutdownNow()
		c.releaseAll()
		want.State, want.Workers, want.Active, want.Queued, want.Waiting = core.Terminated, 0, 0, 0, 0
		want.Completed, want.Rejected, want.Removed = 3, 2, 3
		expect.Equal(t, "terminated", atRest(p), want)
	})
}

func TestCountersNeverFallAndGaugesAreNeverNegative(t *testing.T) {
	p := newPool(t, core.WithWorkers(0, 4), core.WithQueue(4), core.WithKeepAlive(0), quietly)
	policies := []core.Policy{core.Abort, core.Block, core.CallerRuns, core.Discard, core.DiscardOldest}
	var done atomic.Bool
	together(func() {
		defer done.Store(true)
		for i := range 20_000 {
			if i%500 == 0 {
				assertOK(t, errors.Join(p.Reconfigure(core.WithPolicy(policies[i/500%5])), p.ExecuteWait(t.Context(), crashes["panic"].do)))
			}
			_ = p.Execute(nothing) // a refusal is one more thing to count
		}
	}, func() {
		var last [7]uint64
		for ; !done.Load(); runtime.Gosched() {
			s := p.Stats()
			now := [7]uint64{s.Accepted, s.Completed, s.Panicked, s.Rejected, s.Discarded, s.CallerRan, uint64(s.LargestWorkers)}
			for i := range now {
				if now[i] < last[i] || min(s.Workers, s.Active, s.Queued, s.Waiting) < 0 || s.Active > s.Workers || s.Panicked > s.Completed {
					t.Errorf("after %v: %v", last, s)
					return
				}
			}
			last = now
		}
	})
}

// An option runs inside Reconfigure, and so can hold up whatever needs the same lock.
func TestStatsAndTasksDoNotWaitForReconfigure(t *testing.T) {
	p := newPool(t)
	during := reflect.MakeFunc(reflect.TypeFor[core.Option](), func([]reflect.Value) []reflect.Value {
		expect.OK(t, errorOf(submit(t.Context(), t, p, returning(1, nil)).Get(t.Context())))
		expect.Equal(t, "completed", p.Stats().Completed, 1)
		return []reflect.Value{reflect.Zero(reflect.TypeFor[error]())}
	})
	expect.OK(t, p.Reconfigure(during.Interface().(core.Option)))
}

var sampleStats = core.Stats{
	Name: "a \"b\"\n", State: core.ShuttingDown, Paused: true, Core: 1, Max: 2, Capacity: core.Unbounded, Workers: 3, Active: 4,
	LargestWorkers: 5, Queued: 6, Waiting: 7, Accepted: 8, Completed: 9, Panicked: 10, Rejected: 11, Discarded: 12, CallerRan: 13,
	Removed: 14, SetupFailures: 15,
}

func TestStatsPrintOnOneLine(t *testing.T) {
	expect.Equal(t, "text", fmt.Sprint(sampleStats), `pool "a \"b\"\n" ShuttingDown (paused): `+
		"workers 3 (active 4, core 1, max 2, largest 5), queued 6/unbounded, waiting 7; accepted 8, completed 9, panicked 10, "+
		"rejected 11, discarded 12, caller ran 13, removed 14, set-up failures 15")
}

func TestStatsSurviveJSON(t *testing.T) {
	text, err := json.Marshal(sampleStats)
	var back core.Stats
	expect.OK(t, errors.Join(err, json.Unmarshal(text, &back)))
	expect.Equal(t, "stats", back, sampleStats)
	expect.Contains(t, string(text), `"state":"ShuttingDown"`, `"largest_workers":5`)
	expect.Mentions(t, json.Unmarshal([]byte(`{"state":"Asleep"}`), &back), "Asleep")
}

func TestStatsLogAsAGroupWithTheKeysOfJSON(t *testing.T) {
	var asJSON, asText bytes.Buffer
	slog.New(slog.NewJSONHandler(&asJSON, nil)).Info("now", "pool", sampleStats)
	slog.New(slog.NewTextHandler(&asText, nil)).Info("now", "pool", sampleStats)
	want, err := json.Marshal(sampleStats)
	expect.OK(t, err)
	expect.Contains(t, asJSON.String(), `"pool":`+string(want))
	expect.Contains(t, asText.String(), "pool.state=ShuttingDown", "pool.caller_ran=13")
}
