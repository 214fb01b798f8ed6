//go:build explore

package lfqueue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/anishathalye/porcupine"

	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/internal/shim"
)

// A scripted queue runs programs, one letter an operation, and keeps their history:
//
//	o Offer   O OfferBatch of 2   p Poll   P PollBatch of 2   c Close
type scripted struct {
	*Queue[byte]
	capacity int
	clock    shim.Int64 // its steps also order the writes to history
	history  []porcupine.Operation
}

var letters = map[rune]opKind{'o': offer, 'O': offerBatch, 'p': poll, 'P': pollBatch, 'c': closeQueue}

// newScripted starts two positions short of wrap-around. A capacity of 0 is unbounded.
func newScripted(capacity, cells int) *scripted {
	limit := cmp.Or(uint64(capacity)*step, unlimited)
	return &scripted{Queue: newAt[byte](limit, 1<<64-2*step, cells), capacity: capacity}
}

func (q *scripted) run(program string) {
	for _, letter := range program {
		call := q.clock.Add(1)
		in := op{letters[letter], string([]byte{byte(call)})}
		if unicode.IsUpper(letter) {
			in.values += string([]byte{^byte(call)})
		}
		out := in.applyTo(q.Queue)
		end := q.clock.Add(1)
		q.history = append(q.history, porcupine.Operation{Input: in, Output: out, Call: call, Return: end})
	}
}

// verify drains the queue and checks the whole history, unless it is among those verified.
func (q *scripted) verify(verified map[string]bool) {
	explore.Rest()
	explore.Unexplored(func() {
		for q.run("c"); !q.Drained(); {
			q.run("P")
		}
		q.run("p")
	})
	text := fmt.Sprint(q.history)
	if !verified[text] {
		verified[text] = check(q.capacity, q.history) == porcupine.Ok
	}
	explore.Require(verified[text], "not linearizable: %+v", q.history)
}

func TestExploreQueueIsLinearizable(t *testing.T) {
	for _, c := range []struct {
		name            string
		bound           int
		capacity, cells int
		before          string
		programs        []string
	}{
		{"one cell", 2, 1, 1, "", []string{"oo", "op", "p"}},
		{"full", 2, 2, 2, "oo", []string{"po", "p", "oo"}},
		{"capacity below the ring's size", 2, 3, 4, "oo", []string{"oo", "o", "pp"}},
		{"empty", 2, 2, 2, "", []string{"o", "op", "pp"}},
		{"growing", 2, 4, 1, "o", []string{"oo", "o", "pp"}},
		{"unbounded", 2, 0, 1, "o", []string{"O", "op", "P"}},
		{"closing as it grows", 2, 4, 1, "o", []string{"oo", "c", "pp"}},
		{"one ahead in a long ring", 2, 256, 256, "o", []string{"oo", "pp", "p"}},
		{"far from both ends", 2, 64, 64, strings.Repeat("O", 16) + "pp", []string{"op", "po", "c"}},
		{"batches", 2, 3, 4, "", []string{"OO", "oP", "P"}},
		{"batches as it grows", 2, 3, 2, "o", []string{"Oc", "Pp", "O"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			verified := map[string]bool{}
			explore.Check(t, c.bound, func() {
				q := newScripted(c.capacity, c.cells)
				explore.Unexplored(func() { q.run(c.before) })
				for _, program := range c.programs {
					explore.Go(func() { q.run(program) })
				}
				q.verify(verified)
			})
		})
	}
}

// mayWait reports whether an operation needs a cell that a peer has claimed and not released, which is the
// one case in which the package's guarantee lets it wait.
func (q *scripted) mayWait(letter rune) bool {
	if letter == 'p' || letter == 'P' {
		r := q.front.Load()
		h := r.head.Load()
		return r.tail.Load()&^flags != h && r.cell(h).stamp.Load() == h
	}
	r := q.back.Load()
	t := r.tail.Load()
	needs := map[rune][]uint64{'o': {t}, 'O': {t, t + step}}[letter]
	return slices.ContainsFunc(needs, func(position uint64) bool {
		last := position - r.lap()
		return int64(r.head.Load()-last) > 0 && r.cell(position).stamp.Load() == last+filled
	})
}

func TestExploreAFrozenPeerDelaysOnlyThoseWhoNeedItsCell(t *testing.T) {
	const longest = 45 // steps in an operation that waits for nobody
	befores := []string{"", "o", "oo", "ooo"}
	others := []string{"ppopp", "oopoopoop", "OPOP", "copp"}
	for _, peer := range "oOpPc" {
		t.Run(string(peer), func(t *testing.T) {
			verified, waits := map[string]bool{}, 0
			explore.Check(t, 0, func() {
				q := newScripted(3, 2<<explore.Choose(2))
				q.run(befores[explore.Choose(len(befores))])
				steps, program := explore.Choose(longest+1), others[explore.Choose(len(others))]
				returned, thaw := explore.RunFor(steps, func() { q.run(string(peer)) })
				explore.Require(returned || steps < longest, "the peer takes more steps than are tried")
				for _, letter := range program {
					if returned, resume := explore.RunFor(2*longest, func() { q.run(string(letter)) }); !returned {
						explore.Require(q.mayWait(letter), "%c waits for a peer that is frozen after %d steps", letter, steps)
						waits++
						resume()
						break
					}
				}
				thaw()
				q.verify(verified)
			})
			if (waits > 0) != (peer != 'c') {
				t.Errorf("others waited %d times; every operation but Close has a step at which they must", waits)
			}
		})
	}
}
