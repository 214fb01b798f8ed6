package core

import (
	"cmp"

	"github.com/ringpool/ringpool/lfqueue"
)

// drop discards an accepted item that has not started.
func (p *PoolOf[T]) drop(it item[T], cause error, count *crowdCount) {
	if it.job == nil && p.discard == nil {
		count.inc()
		p.quieter.Fire()
		return
	}
	it, _ = it.unstamp()
	p.dropStarted(it, cmp.Or(it.start(), cause), count)
}

func (p *PoolOf[T]) dropStarted(it item[T], cause error, count *crowdCount) {
	if taken(cause) {
		p.counts.spent.Add(-1)
		return // its helper has counted it
	}
	defer func() {
		count.inc()
		if it.job != nil {
			it.job.Body.Finish(cause)
		}
		p.quieter.Fire()
	}()
	if p.discard != nil {
		p.shield(nil, func() { p.discard(it.shown(), cause) })
	}
}

// An evicted is an accepted item that has been claimed, and will not run.
type evicted[T any] struct {
	item[T]
	cancelled error // why, if that came first
}

// appendEvicted claims an item, unless a helper has.
func appendEvicted[T any](all []evicted[T], it item[T]) []evicted[T] {
	it, _ = it.unstamp()
	if cause := it.start(); !taken(cause) {
		return append(all, evicted[T]{it, cause})
	}
	return all
}

// evict takes away every item that has not started. The caller holds a reference.
func (p *PoolOf[T]) evict() (all []evicted[T]) {
	p.queue.Close()
	for _, it := range p.evictSide() {
		all = appendEvicted(all, it)
	}
	chunk := make([]item[T], min(p.queue.Len(), batchChunk)+1)
	for n, status := p.queue.PollBatch(chunk); status == lfqueue.OK; n, status = p.queue.PollBatch(chunk) {
		for _, it := range chunk[:n] {
			all = appendEvicted(all, it)
		}
	}
	counted := len(all)
	for holder := p.detachOldest(); holder != nil; holder = p.detachOldest() {
		for _, task := range holder.Evict() {
			all = appendEvicted(all, itemOf[T](task))
		}
	}
	p.counts.direct.Add(uint64(len(all) - counted))
	p.checkDrained()
	return all
}

// dropEvicted discards every item, even if the discard hook calls Goexit.
func (p *PoolOf[T]) dropEvicted(all []evicted[T], cause error) {
	defer func() {
		if len(all) > 0 {
			p.dropEvicted(all[1:], cause)
		}
	}()
	for ; len(all) > 0; all = all[1:] {
		p.dropStarted(all[0].item, cmp.Or(all[0].cancelled, cause), &p.counts.discarded)
	}
}
