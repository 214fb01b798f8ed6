package park

import (
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/internal/expect"
)

func withProcs(t *testing.T, n int) *Lot[int] {
	old := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
	return new(Lot[int])
}

// poll parks a new worker and has it poll. stay is told how many times it has been asked.
func poll(l *Lot[int], d time.Duration, stay func(asked int) bool) (reason Reason, asked int) {
	p := l.Join()
	p.Prepare(false)
	reason = p.Poll(d, false, func() bool { asked++; return stay(asked) })
	return reason, asked
}

func always(int) bool { return true }

func TestNobodyPollsOnOneP(t *testing.T) {
	reason, asked := poll(withProcs(t, 1), time.Hour, func(int) bool { return false })
	expect.True(t, reason == Nudged && asked == 0, "Poll gave up at once, not with %v after %d rounds", reason, asked)
}

func TestPollSeesWhatSleepWould(t *testing.T) {
	for want, act := range map[Reason]func(*Lot[int]) bool{
		Woken:  (*Lot[int]).Wake,
		Handed: func(l *Lot[int]) bool { l.Claim().Hand(); return true },
		Nudged: func(*Lot[int]) bool { return false },
	} {
		l := withProcs(t, 2)
		reason, asked := poll(l, time.Hour, func(asked int) bool { return asked < 3 || act(l) })
		expect.True(t, reason == want && asked == 3, "Poll returned %v in round 3, not %v in round %d", want, reason, asked)
	}
}

func TestPollEndsOnARunningClockAndOnAStoppedOne(t *testing.T) {
	l := withProcs(t, 2)
	run := func(t *testing.T) {
		reason, _ := poll(l, 100*time.Microsecond, always)
		expect.Equal(t, "reason", reason, Nudged)
	}
	run(t)
	synctest.Test(t, run)
}

func TestNewestPollerTakesTheLastSeat(t *testing.T) {
	l, seated := withProcs(t, 2), make(chan struct{})
	var older sync.WaitGroup
	older.Go(func() {
		poll(l, time.Hour, func(asked int) bool {
			if asked == 1 {
				close(seated)
			}
			return true
		})
	})
	<-seated
	_, asked := poll(l, time.Hour, func(asked int) bool { older.Wait(); return asked < 2 })
	expect.Equal(t, "rounds of the newer poller, the older having left", asked, 2)
}
