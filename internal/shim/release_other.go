//go:build !amd64 || race || explore || purego

package shim

// StoreRelease is the portable twin of the amd64 release store.
func StoreRelease(addr *Uint64, v uint64) { addr.Store(v) }

// StoreReleaseAhead is StoreRelease here.
func StoreReleaseAhead(addr *Uint64, v uint64, _ *Uint64) { StoreRelease(addr, v) }
