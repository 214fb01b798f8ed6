package core_test

import (
	"math"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestBadSettingsAreRefusedByNameAndValue(t *testing.T) {
	type opts = []core.Option
	for name, c := range map[string]struct {
		opts  opts
		words []string
	}{
		"negative core":          {opts{core.WithWorkers(-3, 2)}, []string{"core", "-3"}},
		"no max":                 {opts{core.WithWorkers(0, 0)}, []string{"max", "0"}},
		"max below core":         {opts{core.WithWorkers(5, 4)}, []string{"max", "4", "core", "5"}},
		"max beyond the count":   {opts{core.WithWorkers(1, core.MaxWorkers+1)}, []string{"max", "536870912", "536870911"}},
		"negative keep-alive":    {opts{core.WithKeepAlive(-time.Second)}, []string{"keep-alive", "-1s"}},
		"core timeout at once":   {opts{core.WithCoreTimeout(true), core.WithKeepAlive(0)}, []string{"core timeout", "keep-alive", "0s"}},
		"negative capacity":      {opts{core.WithQueue(-7)}, []string{"capacity", "-7"}},
		"absurd capacity":        {opts{core.WithQueue(1 << 30)}, []string{"capacity", "1073741824", strconv.Itoa(core.MaxCapacity)}},
		"nil option":             {opts{core.Single(), nil}, []string{"option 2", "nil"}},
		"nil policy":             {opts{core.WithPolicy(nil)}, []string{"policy", "nil"}},
		"nil policy function":    {opts{core.WithPolicy(core.PolicyFunc[func()](nil))}, []string{"PolicyFunc", "nil"}},
		"nil panic handler":      {opts{core.WithPanicHandler(nil)}, []string{"WithPanicHandler", "nil"}},
		"nil error handler":      {opts{core.WithErrorHandler(nil)}, []string{"WithErrorHandler", "nil"}},
		"nil before hook":        {opts{core.WithBeforeHook[func()](nil)}, []string{"WithBeforeHook", "nil"}},
		"nil after hook":         {opts{core.WithAfterHook[func()](nil)}, []string{"WithAfterHook", "nil"}},
		"nil discard hook":       {opts{core.WithDiscardHook[func()](nil)}, []string{"WithDiscardHook", "nil"}},
		"nil terminated hook":    {opts{core.WithTerminatedHook(nil)}, []string{"WithTerminatedHook", "nil"}},
		"nil stall report":       {opts{core.WithStallReport(time.Second, nil)}, []string{"WithStallReport", "nil"}},
		"no stall time":          {opts{core.WithStallReport(0, func(core.Stall) {})}, []string{"WithStallReport", "0s"}},
		"negative polling":       {opts{core.WithPolling(-time.Second)}, []string{"WithPolling", "-1s"}},
		"no sampling":            {opts{core.WithTiming(0)}, []string{"WithTiming", "0"}},
		"empty name":             {opts{core.WithName("")}, []string{"WithName", "empty"}},
		"name that is not text":  {opts{core.WithName("\xff")}, []string{"WithName", "UTF-8"}},
		"hook of another type":   {opts{core.WithBeforeHook(func(int) {})}, []string{"WithBeforeHook", "func(int)", "func(func())"}},
		"policy of another type": {opts{core.WithPolicy(core.PolicyFunc(func(int) error { return nil }))}, []string{"WithPolicy", "int"}},
		"no oldest to discard":   {opts{core.WithQueue(0), core.WithPolicy(core.DiscardOldest)}, []string{"DiscardOldest", "capacity", "0"}},
		"caller is not pinned":   {opts{core.WithPinnedThreads(), core.WithPolicy(core.CallerRuns)}, []string{"CallerRuns", "pinned"}},
		"unreachable max":        {opts{core.WithWorkers(2, 3), core.WithQueue(core.Unbounded)}, []string{"max", "3", "unbounded"}},
		"too many threads":       {opts{core.WithPinnedThreads(), core.WithWorkers(1, 9000)}, []string{"max", "9000", "pinned"}},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := core.New(c.opts...)
			expect.Mentions(t, err, c.words...)
			expect.True(t, p == nil, "there is no pool")
		})
	}
}

func TestSettingsAtTheLimitsAreAccepted(t *testing.T) {
	unbounded := core.WithQueue(core.Unbounded)
	inBubbles(t, map[string][]core.Option{
		"largest max":           {core.WithWorkers(0, core.MaxWorkers)},
		"largest capacity":      {core.WithQueue(core.MaxCapacity)},
		"no keep-alive":         {core.WithWorkers(0, 1), core.WithKeepAlive(0)},
		"longest keep-alive":    {core.WithWorkers(0, 1), core.WithKeepAlive(math.MaxInt64)},
		"unbounded at core":     {core.Fixed(3), unbounded},
		"unbounded with one":    {core.WithWorkers(0, 1), unbounded},
		"unbounded, grow-first": {core.WithWorkers(1, 9), unbounded, core.WithGrowFirst(true)},
	}, func(t *testing.T, opts []core.Option) {
		c := occupy(t, newPool(t, opts...), 1)
		c.expectStarted(0)
		c.releaseAll()
		time.Sleep(time.Hour)
	})
}

func TestConstructorsRefuseWhatTheyCannotRun(t *testing.T) {
	expect.Mentions(t, errorOf(core.NewOf[int](nil)), "handler", "nil")
	expect.Mentions(t, errorOf(core.NewPerWorker[int](nil)), "set-up", "nil")
	setup := func(int) (func(int), func(), error) { return func(int) {}, nil, nil }
	expect.Mentions(t, errorOf(core.NewPerWorker(setup, core.WithPolicy(core.CallerRuns))), "CallerRuns", "per-worker")
}

func TestNilTaskIsAnErrorAtEveryEntryPoint(t *testing.T) {
	p, ctx := newPool(t), t.Context()
	expect.Is(t, p.Execute(nil), core.ErrNilTask)
	expect.Is(t, p.ExecuteWait(ctx, nil), core.ErrNilTask)
	n, err := p.ExecuteBatch(ctx, []func(){nothing, nil})
	expect.Is(t, err, core.ErrNilTask)
	expect.Equal(t, "accepted of the batch", n, 0)
	expect.Is(t, errorOf(core.Submit[int](ctx, p, nil)), core.ErrNilTask)
	expect.Is(t, core.InvokeAll[int](ctx, p, nil, nil)[1].Err, core.ErrNilTask)
	expect.Is(t, errorOf(core.InvokeAny(ctx, p, returning(1, nil), nil)), core.ErrNilTask)
	expect.Is(t, errorOf(core.Map[int, int](ctx, p, upTo(1), nil)), core.ErrNilTask)
	expect.Is(t, errorOf(collect(core.MapSeq[int, int](ctx, p, slices.Values(upTo(1)), 1, nil))), core.ErrNilTask)
	g := core.NewGroup(ctx, p)
	g.Go(ctx, nil)
	expect.Is(t, g.Wait(), core.ErrNilTask)
	g = core.NewGroup(ctx, p)
	expect.True(t, !g.TryGo(ctx, nil), "TryGo refuses")
	expect.Is(t, g.Wait(), core.ErrNilTask)
	expect.Equal(t, "accepted", p.Stats().Accepted, 0)
}

func TestZeroValueIsATaskLikeAnyOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var seen expect.Log[*int]
		p, err := core.NewOf(seen.Add)
		expect.OK(t, closedAtEnd(t, p, err).Execute(nil))
		synctest.Wait()
		expect.List(t, "handled", seen.All(), nil)
	})
}

func TestCapacityIsExact(t *testing.T) {
	inBubbles(t, map[string]int{"1": 1, "3": 3, "16": 16, "17": 17, "1000": 1000}, func(t *testing.T, capacity int) {
		p := newPool(t, core.Single(), core.WithQueue(capacity))
		occupy(t, p, 1+capacity)
		expect.Is(t, p.Execute(nothing), core.ErrSaturated)
		expectLoad(t, p, 1, 1, capacity)
	})
}

// goroutinesAtStart is read after the engine's packages have been initialised.
var goroutinesAtStart = goleak.Find(goleak.IgnoreAnyFunction("main.main"))

func TestImportingStartsNoGoroutine(t *testing.T) { expect.OK(t, goroutinesAtStart) }

func TestNewPoolHasNoGoroutineUntilItIsUsed(t *testing.T) {
	p := newPool(t, core.Fixed(3), core.WithTiming(1), core.WithStallReport(time.Second, func(core.Stall) {}))
	goleak.VerifyNone(t)
	expect.Equal(t, "workers", p.Stats().Workers, 0)
}

func TestPrestartFillsThePoolToCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.WithWorkers(3, 5))
		occupy(t, p, 1)
		expect.Equal(t, "started", p.Prestart(), 2)
		expect.Equal(t, "started again", p.Prestart(), 0)
		expectLoad(t, p, 3, 1, 0)

		closed := newPool(t)
		closed.Shutdown()
		expect.Equal(t, "started after Shutdown", closed.Prestart(), 0)
	})
}

func TestPresetsAndDefaults(t *testing.T) {
	setProcs(t, 3)
	for name, c := range map[string]struct {
		opts []core.Option
		want [3]int
	}{
		"default":    {nil, [3]int{3, 3, 1024}},
		"Fixed":      {[]core.Option{core.Fixed(5)}, [3]int{5, 5, 1024}},
		"Single":     {[]core.Option{core.Single()}, [3]int{1, 1, 1024}},
		"Cached":     {[]core.Option{core.Cached(9)}, [3]int{0, 9, 0}},
		"CPUBound":   {[]core.Option{core.CPUBound()}, [3]int{4, 4, 1024}},
		"IOBound":    {[]core.Option{core.IOBound()}, [3]int{6, 6, 1024}},
		"overridden": {[]core.Option{core.Cached(9), core.WithQueue(2)}, [3]int{0, 9, 2}},
	} {
		s := newPool(t, c.opts...).Stats()
		expect.Equal(t, name+": core, max, capacity", [3]int{s.Core, s.Max, s.Capacity}, c.want)
	}
}

func TestCachedWorkersLeaveAfterAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.WithKeepAlive(time.Hour), core.Cached(2))
		occupy(t, p, 2).releaseAll()
		time.Sleep(time.Minute - 1)
		expectLoad(t, p, 2, 0, 0)
		time.Sleep(time.Nanosecond)
		expectLoad(t, p, 0, 0, 0)
	})
}
