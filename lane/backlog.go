package lane

import (
	"container/list"

	"github.com/ringpool/ringpool/internal/seam"
)

// spares bounds each kind of memory that a lane keeps for reuse. A backlog of a few times
// the default size thus allocates nothing in its steady state. Cheaper kinds get a multiple.
const spares = 4096

// A queue holds the waiting tasks of one key or level, oldest first.
type queue[K comparable] struct {
	first, last *node
	size        int
	line        *list.List // of *waiter[K], who found the queue at its share; may be nil
	held        int        // its tasks that are in hands
	holder      *hand[K]   // which has them, if this is a key's queue

	// The rest is for keys.
	address[K]
	chain      *queue[K] // the next in its bucket, or the next spare
	prev, next *queue[K] // its neighbours among the ready; nil while its task runs
}

type node struct {
	task seam.Task
	next *node
}

// A backlog is what the queues of a lane have in common.
type backlog[K comparable] struct {
	// longer[n] counts the queues with more than n tasks, and is never 0. It is kept only
	// if measured.
	longer   []int32
	measured bool
	spare    *node
	spares   int
}

// longest returns the size of the longest queue, or 0 if that is not measured.
func (b *backlog[K]) longest() int { return len(b.longer) }

func (b *backlog[K]) push(q *queue[K], task seam.Task) {
	n := b.grow(q, task)
	if q.size == 1 {
		q.first = n
	} else {
		q.last.next = n
	}
	q.last = n
}

func (b *backlog[K]) pushFront(q *queue[K], task seam.Task) {
	n := b.grow(q, task)
	if q.size == 1 {
		q.last = n
	} else {
		n.next = q.first
	}
	q.first = n
}

// grow counts one more task in q, and returns a node with it for the caller to link.
func (b *backlog[K]) grow(q *queue[K], task seam.Task) *node {
	n := b.spare
	if n == nil {
		n = new(node)
	} else {
		b.spare, n.next = n.next, nil
		b.spares--
	}
	n.task = task
	if b.measured {
		if q.size == len(b.longer) {
			b.longer = append(b.longer, 0)
		}
		b.longer[q.size]++
	}
	q.size++
	return n
}

func (b *backlog[K]) pop(q *queue[K]) seam.Task {
	n := q.first
	task := n.task
	q.first, n.task = n.next, seam.Task{}
	if b.spares < spares {
		n.next, b.spare = b.spare, n
		b.spares++
	}
	q.size--
	if b.measured {
		if b.longer[q.size]--; b.longer[q.size] == 0 {
			if b.longer = b.longer[:q.size]; q.size == 0 && cap(b.longer) > spares {
				b.longer = nil
			}
		}
	}
	return task
}
