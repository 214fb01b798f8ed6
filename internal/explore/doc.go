// Package explore runs the real engine one atomic step at a time, under every schedule up to
// a bound on preemptions and under seeded random schedules beyond it. It exists only under the
// "explore" build tag, with which package shim sends it every atomic operation, lock, channel
// operation, timer and go statement.
//
// A script is a function that starts goroutines with [Go] and reports with [Failf]. It must
// behave the same under the same schedule, and end all its goroutines. [Check] runs it. One
// exploration runs at a time in a process, and no other goroutine may use the shim meanwhile.
//
// # The bound
//
// As in CHESS (Musuvathi and Qadeer), a switch is free when the running goroutine blocks, ends
// or yields. These cost one preemption each: leaving a goroutine that could go on, moving the
// virtual clock to the next timer while a goroutine could run, and resuming one that has
// yielded before the others have had a step.
//
// # Reductions
//
// Two rules skip schedules that cannot show anything new. A state is not explored twice, where
// states are the same if every goroutine has seen the same writes in the same order. And a
// goroutine is not preempted just before a step if, when it was preempted just after, nothing
// that the others did conflicted with that step.
//
// Both assume that goroutines communicate only through the shim, or through memory that it
// orders. A script's own shared counters must therefore be shim atomics, and it should [Watch]
// a context that the code under test cancels.
package explore
