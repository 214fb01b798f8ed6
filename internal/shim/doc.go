// Package shim is the engine's only door to atomics, blocking, timers and the
// go statement.
//
// In a normal build every name is an alias or a wrapper that the compiler
// inlines. Under the "explore" build tag each operation is a step of the
// schedule explorer, which can then run the real engine one step at a time.
package shim
