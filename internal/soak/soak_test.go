package main

import (
	"io"
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestRoundsPassAndLeaveTheBooksEmpty(t *testing.T) {
	books, ran := newBooks(), uint64(0)
	for seed := range uint64(60) {
		r := newRound(seed, books)
		stats, err := r.play()
		expect.True(t, err == nil && books[0].used == 0, "round %+v passes: %v", r.plan, err)
		ran += stats.Completed
	}
	expect.True(t, ran > 0, "tasks ran")
}

func TestAuditFindsEachBrokenPromise(t *testing.T) {
	books := newBooks()
	for want, fault := range map[string]func(*round, *book, *core.Stats){
		"ended 0 times": func(_ *round, b *book, _ *core.Stats) { b.claims[b.take(1)] = once },
		"ended 2 times": func(_ *round, b *book, _ *core.Stats) { b.claims[b.take(1)] = either; b.tasks[0](); b.tasks[0]() },
		"ended 1 times": func(_ *round, b *book, _ *core.Stats) { b.tasks[b.take(1)]() },
		"ran at once": func(r *round, _ *book, _ *core.Stats) {
			for range r.running.limit + 1 {
				r.running.enter()
			}
		},
		"unexpected":                func(r *round, b *book, _ *core.Stats) { r.note(b.answered(b.take(1), io.ErrUnexpectedEOF)) },
		"accepted and ended":        func(_ *round, _ *book, s *core.Stats) { s.Accepted++ },
		"crashes and their reports": func(r *round, _ *book, _ *core.Stats) { r.crashes.Add(1) },
		"too many workers":          func(r *round, _ *book, s *core.Stats) { s.LargestWorkers = r.ceiling + 1 },
	} {
		r, stats := newRound(1, books), core.Stats{}
		expect.OK(t, r.audit(stats))
		fault(r, books[0], &stats)
		expect.Mentions(t, r.audit(stats), want)
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	expect.Mentions(t, options{}.check(nil), "duration 0s")
	expect.Mentions(t, options{duration: 1, builds: []string{"arm"}}.check(nil), `"arm"`, "race")
	expect.Mentions(t, options{duration: 1}.check([]string{"10s"}), `"10s"`)
}
