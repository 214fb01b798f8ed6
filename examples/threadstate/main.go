//go:build linux

// Threadstate checks files as seen from another directory, without changing the process's own:
//
//	threadstate DIR NAME...
//
// It shows pinned workers with state that belongs to a thread. Each worker gives its thread a
// working directory of its own, which is the same pattern as entering a network namespace or
// using a C library with thread-local state. The threads end with their workers, so no other
// goroutine ever runs in the changed state.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/ringpool/ringpool/core"
)

const workers = 3

// A lookup is one task. The worker that runs it fills in the answer.
type lookup struct {
	name   string
	size   int64
	err    error
	thread int
}

// A tally is what one worker has done, counted with no lock because no one else touches it.
type tally struct{ thread, lookups int }

// lookUp answers every lookup from inside dir, and returns each worker's tally.
func lookUp(dir string, lookups []*lookup) ([]tally, error) {
	var (
		mu      sync.Mutex
		tallies []tally
	)
	setup := func(int) (handle func(*lookup), teardown func(), err error) {
		// Threads share one working directory until they ask for their own.
		if err := unix.Unshare(unix.CLONE_FS); err != nil {
			return nil, nil, os.NewSyscallError("unshare", err)
		}
		if err := unix.Chdir(dir); err != nil {
			return nil, nil, fmt.Errorf("entering %q: %w", dir, err)
		}
		own := tally{thread: unix.Gettid()}
		handle = func(l *lookup) {
			var stat unix.Stat_t
			l.err = unix.Stat(l.name, &stat)
			l.size, l.thread = stat.Size, unix.Gettid()
			own.lookups++
		}
		teardown = func() {
			mu.Lock()
			defer mu.Unlock()
			tallies = append(tallies, own)
		}
		return handle, teardown, nil
	}

	// A failed set-up is retried while tasks wait. Trying again cannot help here, so it ends the wait.
	ctx, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	pool, err := core.NewPerWorker(setup, core.Fixed(workers), core.WithPinnedThreads(), core.WithErrorHandler(fail))
	if err != nil {
		return nil, err
	}
	_, refused := pool.ExecuteBatch(ctx, lookups)
	discarded := pool.Close()
	if failed := context.Cause(ctx); failed != nil {
		return nil, failed
	}
	return tallies, errors.Join(refused, discarded)
}

func run(args []string, stdout, stderr io.Writer) (status int) {
	if len(args) < 2 {
		fmt.Fprintln(stderr, "usage: threadstate DIR NAME...")
		return 2
	}
	var lookups []*lookup
	for _, name := range args[1:] {
		lookups = append(lookups, &lookup{name: name})
	}
	tallies, err := lookUp(args[0], lookups)
	if err != nil {
		fmt.Fprintln(stderr, "threadstate:", err)
		return 1
	}
	for _, l := range lookups {
		if l.err != nil {
			fmt.Fprintf(stderr, "threadstate: %q: %v\n", l.name, l.err)
			status = 1
		} else {
			fmt.Fprintf(stdout, "%q has %d bytes, says thread %d\n", l.name, l.size, l.thread)
		}
	}
	for _, t := range tallies {
		fmt.Fprintf(stdout, "thread %d looked up %d\n", t.thread, t.lookups)
	}
	return status
}

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }
