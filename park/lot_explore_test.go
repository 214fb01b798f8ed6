//go:build explore

package park

import (
	"slices"
	"testing"

	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/internal/shim"
)

// parkedNearWrap returns a lot with n parked, whose versions wrap at their next change.
func parkedNearWrap(n int) (l *Lot[int], parkers []*Parker[int]) {
	explore.Unexplored(func() {
		l = new(Lot[int])
		for range n {
			p := l.Join()
			p.Prepare(false)
			parkers = append(parkers, p)
		}
		l.idle.Store(uint64(l.load() | ^(oneVersion - 1)))
		l.spare.Store(uint64(^(oneVersion - 1)))
	})
	return l, parkers
}

// A scriptedCrew follows the three rules. Each member takes one piece of work and is then busy
// for good, so a piece that is left at rest has been stranded.
type scriptedCrew struct {
	lot     *Lot[int]
	work    shim.Int32
	stopped bool
}

func (c *scriptedCrew) produce() {
	c.work.Add(1)
	if c.lot.NeedsWake() {
		c.lot.Wake()
	}
}

func (c *scriptedCrew) lookAgain() {
	if c.work.Load() > 0 {
		c.lot.Wake()
	}
}

// serve starts out parked. It answers a nudge by withdrawing, as a worker does that expires.
func (c *scriptedCrew) serve(p *Parker[int]) {
	for {
		reason := p.Sleep()
		switch {
		case c.stopped || reason == Handed:
			return
		case reason == Nudged && !p.Withdraw():
			continue
		}
		for n := c.work.Load(); n > 0; n = c.work.Load() {
			if c.work.CompareAndSwap(n, n-1) {
				if c.lot.EndSearch() {
					c.lookAgain()
				}
				return
			}
		}
		p.Prepare(true)
		c.lookAgain()
	}
}

func TestExploreNoWakeUpIsLost(t *testing.T) {
	for _, c := range []struct {
		name           string
		bound, workers int
		script         func(*scriptedCrew, []*Parker[int])
	}{
		{"a chain of three", 3, 3, func(c *scriptedCrew, _ []*Parker[int]) {
			explore.Go(c.produce)
			c.produce()
			c.produce()
		}},
		{"withdrawing from the top", 3, 2, func(c *scriptedCrew, parkers []*Parker[int]) {
			parkers[1].Nudge()
			c.produce()
			c.produce()
		}},
		{"withdrawing from the middle", 2, 3, func(c *scriptedCrew, parkers []*Parker[int]) {
			parkers[1].Nudge()
			c.produce()
			c.produce()
		}},
		{"withdrawing and leaving only a vacant place", 3, 1, func(c *scriptedCrew, parkers []*Parker[int]) {
			parkers[0].Nudge()
			c.produce()
			c.lot.Wake()
		}},
		{"withdrawing against a claim", 3, 2, func(c *scriptedCrew, parkers []*Parker[int]) {
			parkers[1].Nudge()
			if p := c.lot.Claim(); p != nil {
				p.Hand()
			}
			c.produce()
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			explore.Check(t, c.bound, func() {
				lot, parkers := parkedNearWrap(c.workers)
				crew := &scriptedCrew{lot: lot}
				explore.Unexplored(func() {
					for _, p := range parkers {
						explore.Go(func() { crew.serve(p) })
					}
					explore.Rest()
				})
				c.script(crew, parkers)
				explore.Rest()
				explore.Unexplored(func() {
					explore.Require(crew.work.Load() == 0, "work waits beside a sleeping worker")
					explore.Require(lot.Searchers() == 0, "%d searchers are counted at rest", lot.Searchers())
					crew.stopped = true
					for p := lot.Claim(); p != nil; p = lot.Claim() {
						p.Hand() // a worker that is not on the stack is left in a deadlock
					}
					explore.Rest()
				})
			})
		})
	}
}

func TestExploreAStalePopOfTheIdleStackFails(t *testing.T) {
	explore.Check(t, 3, func() {
		lot, _ := parkedNearWrap(3)
		var slow, kept *Parker[int]
		explore.Go(func() { slow = lot.Claim() })
		top := lot.Claim()
		kept = lot.Claim()
		top.Hand()
		top.Sleep()
		top.Prepare(false) // the same top as before, above another successor
		explore.Rest()
		last := lot.Claim()
		explore.Require(last != nil && last != slow && last != kept && slow != kept && lot.Claim() == nil, "the stack is corrupt")
	})
}

func TestExploreAParkerHasOneOwner(t *testing.T) {
	explore.Check(t, 2, func() {
		lot, _ := parkedNearWrap(0)
		explore.Unexplored(func() { a, b := lot.Join(), lot.Join(); a.Leave(); b.Leave() })
		var owned []int
		own := func() { p := lot.Join(); owned = append(owned, p.ID()) }
		explore.Go(own)
		explore.Go(func() { p := lot.Join(); own(); p.Leave() })
		own()
		explore.Rest()
		own()
		slices.Sort(owned)
		explore.Require(len(slices.Compact(owned)) == 4, "two own one parker: %v", owned)
	})
}

func TestExploreAFrozenPeerHoldsUpNobodyInALot(t *testing.T) {
	const longest = 30 // steps in one of the operations
	operations := []func(*Lot[int], *Parker[int]){
		func(l *Lot[int], _ *Parker[int]) { l.Wake() },
		func(l *Lot[int], _ *Parker[int]) { l.Claim() },
		func(l *Lot[int], _ *Parker[int]) { l.Join().Prepare(false) },
		func(l *Lot[int], _ *Parker[int]) { l.Join().Leave() },
		func(_ *Lot[int], own *Parker[int]) {
			if own.Withdraw() {
				own.Prepare(true)
			}
		},
	}
	explore.Check(t, 0, func() {
		lot, parkers := parkedNearWrap(2)
		peer, other := operations[explore.Choose(len(operations))], operations[explore.Choose(len(operations))]
		steps := explore.Choose(longest + 1)
		returned, thaw := explore.RunFor(steps, func() { peer(lot, parkers[1]) })
		explore.Require(returned || steps < longest, "the peer takes more steps than are tried")
		returned, _ = explore.RunFor(longest, func() { other(lot, parkers[0]) })
		explore.Require(returned, "an operation waits for a peer that is frozen after %d steps", steps)
		thaw()
	})
}
