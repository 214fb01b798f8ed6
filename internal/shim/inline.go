//go:build !explore

package shim

// The engine is generic, so it is compiled in the package that uses it, which seldom imports
// sync/atomic. The compiler passes on the body of another package's function only from a
// package that has inlined it; without a body, every atomic load would be a call. This starts
// the relay, and each generic package continues it by instantiating itself once.
var _ = func(b *Bool, i32 *Int32, i64 *Int64, u32 *Uint32, u64 *Uint64, mu *Mutex) {
	b.Store(b.CompareAndSwap(b.Load(), true))
	i32.Store(i32.Add(1))
	i32.CompareAndSwap(i32.Load(), 1)
	i64.Store(i64.Add(i64.Load()))
	u32.Store(u32.Add(1))
	u32.CompareAndSwap(u32.Load(), 1)
	u64.Store(u64.Add(u64.Swap(1)))
	u64.CompareAndSwap(u64.Load(), 1)
	mu.Lock()
	b.Store(false)
	mu.Unlock()
}
