// Package lane holds tasks back and feeds them to a shared pool, by one of three rules:
//
//   - a [Limit] runs at most n of its tasks at once;
//   - a [Keyed] runs the tasks of one key in order, and different keys in parallel;
//   - a [Priority] starts urgent tasks first, and starves no level.
//
// Tasks wait in the lane's own bounded backlog and hold no worker. The pool's queue capacity
// and policy do not apply to them; its hooks, panic handler, pause and shutdown do. As on the
// pool, a submission that returns an error never runs, and one that returns nil runs exactly
// once or comes back from ShutdownNow.
//
// A lane has no goroutine and needs no closing: without work, its pool does not refer to it.
// All methods are safe for concurrent use.
package lane
