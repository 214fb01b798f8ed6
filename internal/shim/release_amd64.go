//go:build !race && !explore && !purego

package shim

// StoreRelease stores v after every earlier read and write of this goroutine.
// Unlike an atomic Store it is no fence: a later load may pass it.
//
// On amd64 that is a plain MOV, where sync/atomic pays for a locked XCHG. The
// processor never lets a store pass an earlier load or store (Intel SDM vol. 3A,
// "Memory Ordering"), and the compiler moves no memory access across a call to
// assembly. So a goroutine that loads v also sees all that came before it.
//
// The schedule explorer treats this store as sequentially consistent. That is
// sound only while no caller needs the store to be visible before one of its own
// later loads, so each caller says why it does not.
//
//go:noescape
func StoreRelease(addr *Uint64, v uint64)

// StoreReleaseAhead is StoreRelease for a caller that is walking through memory. It also asks
// the processor to fetch the cache line of ahead for writing, which changes no result.
//
//go:noescape
func StoreReleaseAhead(addr *Uint64, v uint64, ahead *Uint64)
