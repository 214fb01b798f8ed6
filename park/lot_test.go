package park

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/lfqueue"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// parked returns a lot with n parked workers, of which the last is on top. The versions of its
// stacks are about to wrap.
func parked(n int) (*Lot[int], []*Parker[int]) {
	l, parkers := new(Lot[int]), make([]*Parker[int], n)
	nearWrap := uint64(^(oneVersion - 1) - oneVersion)
	l.idle.Store(nearWrap)
	l.spare.Store(nearWrap)
	for i := range parkers {
		parkers[i] = l.Join()
		parkers[i].Prepare(false)
	}
	return l, parkers
}

func TestEmptyLotHasNobodyToWake(t *testing.T) {
	var l Lot[int]
	l.Join()
	expect.True(t, !l.Wake() && !l.NeedsWake() && !l.Idle() && l.Claim() == nil, "a busy worker is not idle")
	expect.Equal(t, "searchers", l.Searchers(), 0)
}

func TestWakeTakesTheLastParkedAndOnlyIfNobodySearches(t *testing.T) {
	l, parkers := parked(5)
	for _, p := range slices.Backward(parkers) {
		expect.True(t, p.Parked() && l.NeedsWake(), "a worker is parked and none searches")
		expect.True(t, l.Wake() && !l.NeedsWake() && l.Wake() && l.Idle(), "a worker is on its way")
		expect.True(t, !p.Parked(), "it is the last one that parked")
		expect.Equal(t, "reason", p.Sleep(), Woken)
		expect.True(t, l.EndSearch(), "it was the only searcher")
	}
	expect.True(t, !l.Wake(), "nobody is left")
}

func TestSleepBlocksUntilItHasAReason(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, parkers := parked(1)
		p := parkers[0]
		var reasons expect.Log[Reason]
		go func() {
			reasons.Add(p.Sleep())
			reasons.Add(p.Sleep())
			p.Prepare(true)
			reasons.Add(p.Sleep())
		}()
		for i, step := range []func(){p.Nudge, func() { l.Wake() }, func() { l.Claim().Hand() }} {
			synctest.Wait()
			expect.True(t, reasons.Len() == i && p.Parked(), "the worker is asleep")
			step()
		}
		synctest.Wait()
		expect.List(t, "reasons", reasons.All(), Nudged, Woken, Handed)
		expect.Equal(t, "searchers", l.Searchers(), 0)
	})
}

func TestClaimedWorkerWaitsForItsValue(t *testing.T) {
	l, parkers := parked(2)
	p := l.Claim()
	expect.Equal(t, "claimed", p, parkers[1])
	p.Nudge()
	expect.Equal(t, "reason before Hand", p.Sleep(), Nudged)
	expect.True(t, !p.Withdraw(), "it is too late to withdraw")
	expect.True(t, !parkers[0].Parked(), "the search that a producer may have counted on was passed on")
	p.Hand()
	expect.Equal(t, "reason", p.Sleep(), Handed)
}

func TestWithdrawnWorkersAreSkipped(t *testing.T) {
	l, parkers := parked(4)
	for _, i := range []int{1, 3} {
		expect.True(t, parkers[i].Withdraw() && l.EndSearch(), "the worker withdrew as the only searcher")
	}
	expect.Equal(t, "claimed", l.Claim(), parkers[2])
	expect.True(t, l.Wake() && !parkers[0].Withdraw(), "the bottom worker was woken")
	parkers[0].Prepare(true)
	expect.True(t, parkers[0].Withdraw() && l.EndSearch(), "it withdrew in turn")
	expect.True(t, !l.Wake() && !l.Idle(), "a stack of vacant places is empty")
}

func TestParkingAgainTakesUpTheVacantPlace(t *testing.T) {
	l, parkers := parked(3)
	for range 5 {
		expect.True(t, parkers[1].Withdraw(), "the worker withdrew")
		parkers[1].Leave()
		l.Join().Prepare(true)
	}
	expect.List(t, "stack", []*Parker[int]{l.Claim(), l.Claim(), l.Claim(), l.Claim()}, parkers[2], parkers[1], parkers[0], nil)
	expect.Equal(t, "searchers", l.Searchers(), 0)
}

func TestStalePopFailsThoughTheSameWorkerIsOnTopAgain(t *testing.T) {
	l, parkers := parked(2)
	stale := l.load()
	l.Claim().Hand()
	l.Claim().Hand()
	parkers[1].Prepare(false)
	expect.True(t, l.load().top() == stale.top() && l.pop(stale, 0) == nil, "the version tells the two stacks apart")
}

func TestParkersAreNumberedDenselyAndReused(t *testing.T) {
	l, _ := parked(0)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 300 {
				l.Join().Value++
			}
		})
	}
	wg.Wait()
	all := slices.Collect(l.All())
	expect.Equal(t, "parkers", len(all), 1200)
	for i, p := range all {
		expect.Equal(t, "ID and owners", [2]int{p.ID(), p.Value}, [2]int{i, 1})
	}
	for _, p := range all[:9] {
		p.Leave()
	}
	for range 9 {
		p := l.Join()
		expect.True(t, p.ID() < 9 && p.Value == 1, "parker %d is one that left, with its value", p.ID())
		p.Value++
	}
	expect.Equal(t, "next ID", l.Join().ID(), 1200)
}

func TestSearchersBeyondTheLimitWaitTheirTurn(t *testing.T) {
	l, parkers := parked(1)
	for range 4095 {
		l.BeginSearch()
	}
	var wg sync.WaitGroup
	wg.Go(l.BeginSearch)
	runtime.Gosched()
	expect.True(t, !l.EndSearch(), "others are searching")
	wg.Wait()
	expect.Equal(t, "searchers", l.Searchers(), 4095)
	expect.Equal(t, "parked", l.Claim(), parkers[0])
}

// The pieces of each round wait for each other, so one lost wake-up deadlocks the bubble.
func TestWorkersThatFollowTheRulesLoseNoWakeUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers = 4
		l, _ := parked(0)
		work := lfqueue.NewUnbounded[func()]()
		wakeIfWork := func() {
			if !work.Idle() {
				l.Wake()
			}
		}
		for range workers {
			go func() {
				for p, searching := l.Join(), false; ; {
					piece, status := work.Poll()
					if status == lfqueue.Empty {
						p.Prepare(searching)
						wakeIfWork()
						for p.Sleep() == Nudged && !p.Withdraw() {
							continue
						}
						searching = true
						continue
					}
					if searching && l.EndSearch() {
						wakeIfWork()
					}
					if searching = false; status == lfqueue.Closed {
						return
					}
					piece()
				}
			}()
		}
		for round := range 10_000 {
			var met sync.WaitGroup
			met.Add(1 + round%workers)
			for range 1 + round%workers {
				work.Offer(func() { met.Done(); met.Wait() })
				l.Wake()
			}
			for p := range l.All() {
				if p.ID() == round%7 {
					p.Nudge()
				}
			}
			met.Wait()
		}
		work.Close()
		l.Wake()
		synctest.Wait()
		expect.Equal(t, "searchers", l.Searchers(), 0)
	})
}
