//go:build linux

package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// dirWithFile returns a directory with a file of five bytes, and skips the test in a sandbox that
// lets no thread have its own working directory.
func dirWithFile(t *testing.T) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "five"), []byte("12345"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := lookUp(dir, []*lookup{{name: "five"}}); errors.Is(err, unix.EPERM) {
		t.Skip(err)
	}
	return dir
}

// many returns more lookups than the pool's queue holds.
func many() (lookups []*lookup) {
	for range 3000 {
		lookups = append(lookups, &lookup{name: "five"})
	}
	return lookups
}

func TestTasksRunOnTheThreadsThatWereSetUpAndNoOtherChanges(t *testing.T) {
	lookups := many()
	tallies, err := lookUp(dirWithFile(t), lookups)
	if err != nil {
		t.Fatal(err)
	}
	seen, counted := map[int]int{}, map[int]int{}
	for _, l := range lookups {
		if seen[l.thread]++; l.err != nil || l.size != 5 {
			t.Fatalf("got %+v, want 5 bytes", *l)
		}
	}
	for _, tally := range tallies {
		counted[tally.thread] = tally.lookups
	}
	if len(counted) != workers || !maps.Equal(seen, counted) {
		t.Errorf("tasks ran on threads %v, and workers counted %v", seen, counted)
	}
	if _, err := os.Stat("five"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the process's own directory has changed: %v", err)
	}
}

func TestAFailedSetUpEndsTheWaitWithItsCause(t *testing.T) {
	if _, err := lookUp(filepath.Join(dirWithFile(t), "missing"), many()); !errors.Is(err, unix.ENOENT) {
		t.Errorf("got %v, want ENOENT", err)
	}
}

func TestTheCommandReportsEachName(t *testing.T) {
	var stdout, stderr strings.Builder
	status := run([]string{dirWithFile(t), "five", "missing"}, &stdout, &stderr)
	if status != 1 || !strings.HasPrefix(stdout.String(), `"five" has 5 bytes`) || stderr.String() != fmt.Sprintf("threadstate: %q: %v\n", "missing", unix.ENOENT) {
		t.Errorf("got status %d, output %q, errors %q", status, stdout.String(), stderr.String())
	}
}
