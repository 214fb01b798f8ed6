package lfqueue

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/ringpool/ringpool/internal/expect"
)

type opKind string

const (
	offer      opKind = "Offer"
	offerBatch opKind = "OfferBatch"
	poll       opKind = "Poll"
	pollBatch  opKind = "PollBatch"
	closeQueue opKind = "Close"
)

// An op is one call. A poll has room for as many values as the op holds.
type op struct {
	kind   opKind
	values string
}

// An answer is what a call returned, and the values that it moved.
type answer struct {
	status Status
	moved  string
}

func (o op) applyTo(q *Queue[byte]) answer {
	values, n, status := []byte(o.values), 1, OK
	switch o.kind {
	case offer:
		status = q.Offer(values[0])
	case offerBatch:
		n, status = q.OfferBatch(values)
	case poll:
		values[0], status = q.Poll()
	case pollBatch:
		n, status = q.PollBatch(values)
	case closeQueue:
		q.Close()
		n = 0
	}
	if status != OK && (o.kind == offer || o.kind == poll) {
		n = 0
	}
	return answer{status, string(values[:n])}
}

// A model is the queue that the documentation describes. A capacity of 0 is unbounded.
type model struct {
	values   string
	capacity int
	closed   bool
}

// step reports whether the model may give this answer, and returns its next state.
func (m model) step(in op, out answer) (bool, model) {
	switch in.kind {
	case closeQueue:
		m.closed = true
		return true, m
	case offer, offerBatch:
		n := len(in.values)
		if m.capacity > 0 {
			n = min(n, m.capacity-len(m.values))
		}
		if m.closed {
			return out == answer{status: Closed}, m
		} else if n <= 0 {
			return out == answer{status: Full}, m
		}
		m.values += in.values[:n]
		return out == answer{OK, in.values[:n]}, m
	}
	if m.values == "" && m.closed {
		return out == answer{status: Closed}, m
	} else if m.values == "" {
		return out == answer{status: Empty}, m
	}
	var oldest bool
	m.values, oldest = strings.CutPrefix(m.values, out.moved)
	return oldest && out.status == OK && out.moved != "", m
}

// overlapsAPoll reports whether values were removed during the call.
func overlapsAPoll(call porcupine.Operation, history []porcupine.Operation) bool {
	return slices.ContainsFunc(history, func(o porcupine.Operation) bool {
		kind := o.Input.(op).kind
		return (kind == poll || kind == pollBatch) && o.Output.(answer).moved != "" && o.Call < call.Return && call.Call < o.Return
	})
}

func check(capacity int, history []porcupine.Operation) porcupine.CheckResult {
	// A batch need not use room that appears during the call, so it counts as offering what it took.
	history = slices.Clone(history)
	for i, o := range history {
		in, n := o.Input.(op), len(o.Output.(answer).moved)
		if in.kind == offerBatch && capacity > 0 && n > 0 && overlapsAPoll(o, history) {
			history[i].Input = op{offerBatch, in.values[:n]}
		}
	}
	return porcupine.CheckOperationsTimeout(porcupine.Model{
		Init: func() any { return model{capacity: capacity} },
		Step: func(state, in, out any) (bool, any) { return state.(model).step(in.(op), out.(answer)) },
	}, history, time.Minute)
}

const clients, callsEach = 3, 8

// A round is a short history of a new queue.
type round struct {
	queue   *Queue[byte]
	first   *ring[byte]
	history []porcupine.Operation
	start   chan struct{}
}

func (r round) String() string {
	var lines []string
	for _, o := range r.history {
		in, out := o.Input.(op), o.Output.(answer)
		lines = append(lines, fmt.Sprintf("%6d to %6d: client %d: %s %v: %v %v",
			o.Call, o.Return, o.ClientId, in.kind, []byte(in.values), out.status, []byte(out.moved)))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func planRound(q *Queue[byte], rng *rand.Rand) round {
	kinds := []opKind{offer, offer, offerBatch, poll, poll, pollBatch}
	history := make([]porcupine.Operation, clients*callsEach)
	for i := range history {
		in := op{kinds[rng.IntN(len(kinds))], string([]byte{byte(4 * i), byte(4*i + 1), byte(4*i + 2), byte(4*i + 3)})}
		if rng.IntN(50) == 0 {
			in.kind = closeQueue
		} else if in.kind == offer || in.kind == poll {
			in.values = in.values[:1]
		}
		history[i] = porcupine.Operation{ClientId: i / callsEach, Input: in}
	}
	return round{q, q.back.Load(), history, make(chan struct{})}
}

// play makes the planned calls and records their answers. The clients spin before each round,
// so that they start it together, and the clock is a counter, so that it orders calls exactly.
func play(rounds []round) {
	var clock, arrived atomic.Int64
	var wg sync.WaitGroup
	for client := range clients {
		wg.Go(func() {
			for n, r := range rounds {
				all := int64(n+1) * clients
				if arrived.Add(1) == all {
					close(r.start)
				}
				for looks := 1; arrived.Load() < all; looks++ {
					if looks == 16*256 {
						<-r.start // a peer has no processor, and spinning would only keep it from one
					} else if looks%256 == 0 {
						runtime.Gosched()
					}
				}
				for i := range callsEach {
					o := &r.history[client*callsEach+i]
					o.Call = clock.Add(1)
					out := o.Input.(op).applyTo(r.queue)
					o.Return, o.Output = clock.Add(1), out
				}
			}
		})
	}
	wg.Wait()
}

func TestQueuesAreLinearizable(t *testing.T) {
	for name, capacity := range map[string]int{"unbounded": 0, "capacity 1": 1, "capacity 3": 3, "capacity 4": 4, "capacity 11": 11} {
		t.Run(name, func(t *testing.T) {
			rng, statuses := rand.New(rand.NewPCG(1, uint64(capacity))), map[Status]bool{}
			overlapping, grown := 0, 0
			// A busy machine seldom runs two clients at once, and then gets more tries.
			for try := 0; try < 4 && overlapping < 3000; try++ {
				rounds := make([]round, 1000)
				for i := range rounds {
					rounds[i] = planRound(newTiny[byte](capacity, origins[i%len(origins)]), rng)
				}
				play(rounds)
				for _, r := range rounds {
					if result := check(capacity, r.history); result != porcupine.Ok {
						t.Fatalf("%s:\n%s", result, r)
					}
					for _, o := range r.history {
						statuses[o.Output.(answer).status] = true
						if o.Return > o.Call+1 {
							overlapping++
						}
					}
					if r.queue.back.Load() != r.first {
						grown++
					}
				}
			}
			t.Logf("%d calls overlapped another; %d queues grew", overlapping, grown)
			expect.True(t, statuses[Empty] && statuses[Closed] && statuses[Full] == (capacity > 0), "every status was seen: %v", statuses)
			expect.Equal(t, "rings grew", grown > 0, capacity != 1)
		})
	}
}

func TestModelRejectsBadHistories(t *testing.T) {
	type call struct {
		in  op
		out answer
	}
	put := func(v string) call { return call{op{offerBatch, v}, answer{OK, v}} }
	got := func(v string) call { return call{op{pollBatch, "--"}, answer{OK, v}} }
	fails := func(kind opKind, status Status) call { return call{op{kind, "x"}, answer{status: status}} }
	shut := call{in: op{kind: closeQueue}}
	for name, calls := range map[string][]call{
		"false empty":           {put("a"), fails(poll, Empty)},
		"false full":            {put("a"), fails(offer, Full)},
		"beyond capacity":       {put("ab"), put("c")},
		"short batch":           {{op{offerBatch, "ab"}, answer{OK, "a"}}},
		"out of order":          {put("a"), put("b"), got("b")},
		"twice":                 {put("a"), got("a"), got("a")},
		"offer after close":     {shut, put("a")},
		"closed before drained": {put("a"), shut, fails(poll, Closed)},
		"empty after close":     {shut, fails(poll, Empty)},
	} {
		var history []porcupine.Operation
		for i, c := range calls {
			history = append(history, porcupine.Operation{Input: c.in, Output: c.out, Call: int64(2 * i), Return: int64(2*i + 1)})
		}
		expect.Equal(t, name+", before its last call", check(2, history[:len(history)-1]), porcupine.Ok)
		expect.Equal(t, name, check(2, history), porcupine.Illegal)
	}
}
