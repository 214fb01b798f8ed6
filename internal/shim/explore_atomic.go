//go:build explore

package shim

import (
	"sync/atomic"

	"github.com/ringpool/ringpool/internal/explore"
)

type (
	// Int32 is an atomic.Int32 whose every operation is a step.
	Int32 = integer[int32]
	// Int64 is the same for atomic.Int64.
	Int64 = integer[int64]
	// Uint32 is the same for atomic.Uint32.
	Uint32 = integer[uint32]
	// Uint64 is the same for atomic.Uint64.
	Uint64 = integer[uint64]
)

// A word takes the steps for the value beside it.
type word struct{ object explore.Object }

func (w *word) load() {
	if e := explore.Active(); e != nil {
		e.Load(&w.object)
	}
}

// change takes a step in which op reports whether it wrote.
func (w *word) change(op func() bool) bool {
	e := explore.Active()
	if e == nil {
		return op()
	}
	e.Access(&w.object)
	wrote := op()
	if wrote {
		e.Wrote(&w.object)
	}
	return wrote
}

type integer[T int32 | int64 | uint32 | uint64] struct {
	bits atomic.Uint64
	word
}

func (n *integer[T]) Load() T {
	n.load()
	return T(n.bits.Load())
}

func (n *integer[T]) Store(v T) { n.Swap(v) }

func (n *integer[T]) Swap(v T) (old T) {
	n.change(func() bool { old = T(n.bits.Swap(uint64(v))); return true })
	return old
}

func (n *integer[T]) CompareAndSwap(old, v T) bool {
	return n.change(func() bool { return n.bits.CompareAndSwap(uint64(old), uint64(v)) })
}

func (n *integer[T]) Add(delta T) (sum T) {
	n.change(func() bool {
		for { // not bits.Add, since the sum must wrap at T's width
			old := n.bits.Load()
			if sum = T(old) + delta; n.bits.CompareAndSwap(old, uint64(sum)) {
				return true
			}
		}
	})
	return sum
}

// Init is no step, since no other goroutine can reach the word.
func Init(addr *Uint64, v uint64) { addr.bits.Store(v) }

// A Bool is an atomic.Bool.
type Bool struct {
	value atomic.Bool
	word
}

// Load is a step.
func (b *Bool) Load() bool {
	b.load()
	return b.value.Load()
}

// Store is a step.
func (b *Bool) Store(v bool) { b.Swap(v) }

// Swap is a step.
func (b *Bool) Swap(v bool) (old bool) {
	b.change(func() bool { old = b.value.Swap(v); return true })
	return old
}

// CompareAndSwap is a step.
func (b *Bool) CompareAndSwap(old, v bool) bool {
	return b.change(func() bool { return b.value.CompareAndSwap(old, v) })
}

// A Pointer is an atomic.Pointer.
type Pointer[T any] struct {
	value atomic.Pointer[T]
	word
}

// Load is a step.
func (p *Pointer[T]) Load() *T {
	p.load()
	return p.value.Load()
}

// Store is a step.
func (p *Pointer[T]) Store(v *T) { p.Swap(v) }

// Swap is a step.
func (p *Pointer[T]) Swap(v *T) (old *T) {
	p.change(func() bool { old = p.value.Swap(v); return true })
	return old
}

// CompareAndSwap is a step.
func (p *Pointer[T]) CompareAndSwap(old, v *T) bool {
	return p.change(func() bool { return p.value.CompareAndSwap(old, v) })
}
