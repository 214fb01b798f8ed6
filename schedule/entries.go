package schedule

import (
	"container/heap"
	"slices"
	"time"
)

type entry struct {
	due   time.Duration
	order uint64
	task  task
}

// entries is a heap, soonest first.
type entries []entry

func (h *entries) Len() int { return len(*h) }

func (h *entries) Less(i, j int) bool {
	a, b := &(*h)[i], &(*h)[j]
	return a.due < b.due || a.due == b.due && a.order < b.order
}

func (h *entries) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }

func (h *entries) Push(e any) { *h = append(*h, e.(entry)) }

func (h *entries) Pop() any {
	last := len(*h) - 1
	t := (*h)[last].task
	(*h)[last], *h = entry{}, (*h)[:last]
	return t
}

// push is heap.Push without boxing the entry, and doubles a full heap where append adds a quarter.
func (h *entries) push(e entry) {
	if len(*h) == cap(*h) {
		*h = slices.Grow(*h, len(*h))
	}
	*h = append(*h, e)
	heap.Fix(h, len(*h)-1)
}

func (h *entries) pop() task { return heap.Pop(h).(task) }

// trim gives back the memory of a heap that has shrunk to a quarter.
func (h *entries) trim() {
	if cap(*h) > 64 && len(*h) < cap(*h)/4 {
		*h = append(entries(nil), *h...)
	}
}
