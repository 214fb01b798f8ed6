// Package core is a goroutine pool with the behaviour of Java's ThreadPoolExecutor and
// no lock on the path of a task.
//
// # The promise
//
// A submission that returns an error never runs. One that returns nil runs exactly
// once, or comes back from [PoolOf.ShutdownNow], or is discarded, counted and reported:
// by a policy or a cancellation that the user chose, or because no worker could be set
// up for it after Shutdown. Writes before a submission are visible to its task, and the
// task's writes are visible after Get, Wait, AwaitIdle or termination.
//
// # Admission
//
// Below the core size, a submission starts a worker and is its first task. Otherwise it
// is queued. If the queue is full it starts a worker, up to the maximum. Otherwise the
// pool is saturated: [PoolOf.Execute] applies the [Policy], and [PoolOf.ExecuteWait]
// waits for room. [WithGrowFirst] puts growing before queueing.
//
// # Results
//
// [Submit] returns a [Future]. [Group], [Map], [MapSeq], [InvokeAll] and [InvokeAny] run
// many tasks and wait for them. A task may use any of these on its own pool and wait,
// however small the pool, provided that it passes on the context it was given.
//
// # Locks
//
// Submitting, taking, parking, starting, retiring and changing the run state use only
// atomic operations. Small mutexes guard what is off that path: the line of submitters
// waiting for room, Reconfigure, failed set-ups, groups, and work held by lanes and
// timers. The runtime also locks inside a channel wake-up or a go statement.
package core
