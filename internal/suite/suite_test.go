package suite_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringpool/ringpool/internal/suite"
)

type command func(context.Context, []string, io.Writer, io.Writer) error

func call(t *testing.T, cmd command, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	var out, progress bytes.Buffer
	err = cmd(t.Context(), args, &out, &progress)
	return out.String(), progress.String(), err
}

func TestRunPrintsATableAndSavesWhatReportCanRender(t *testing.T) {
	dir := t.TempDir()
	stdout, stderr, err := call(t, suite.Run, "-w=^typed$", "-rounds=1", "-time=1us", "-o", filepath.Join(dir, "RESULTS.txt"))
	if err != nil || !strings.Contains(stdout, "ringpool against the best rival") || !strings.Contains(stderr, "[1/1]") {
		t.Fatalf("got %v after\n%s%s", err, stderr, stdout)
	}
	if _, _, err := call(t, suite.Report, "-render", "-dir", dir); err != nil {
		t.Fatal(err)
	}
	if page, err := os.ReadFile(filepath.Join(dir, "RESULTS.md")); !bytes.Contains(page, []byte("#### typed")) {
		t.Fatalf("got %v and\n%s", err, page)
	}
}

func TestReportMeasuresThePeersAtTheCheckoutsCommit(t *testing.T) {
	commit, err := exec.Command("git", "rev-parse", "HEAD").Output()
	if err != nil || testing.Short() {
		t.Skip("builds bench/peers, from a git checkout")
	}
	dir := t.TempDir()
	if _, stderr, err := call(t, suite.Report, "-w=^typed$", "-rounds=1", "-time=1us", "-dir", dir); err != nil {
		t.Fatalf("%v after\n%s", err, stderr)
	}
	page, err := os.ReadFile(filepath.Join(dir, "RESULTS.md"))
	for _, want := range []string{"Commit: `" + strings.TrimSpace(string(commit)) + "`", "| ants |", "ants/v2@v"} {
		if !bytes.Contains(page, []byte(want)) {
			t.Errorf("no %q: got %v and\n%s", want, err, page)
		}
	}
}

func TestPeersNeedACheckout(t *testing.T) {
	t.Chdir(t.TempDir())
	_, _, runErr := call(t, suite.Run, "-peers")
	_, _, reportErr := call(t, suite.Report)
	for _, err := range []error{runErr, reportErr} {
		if err == nil || !strings.Contains(err.Error(), "needs a checkout") {
			t.Errorf("got %v", err)
		}
	}
}

func TestCommandLineMistakesAreNamed(t *testing.T) {
	for _, cmd := range []command{suite.Run, suite.Report} {
		for _, arg := range []string{"-bogus", "stray"} {
			if _, _, err := call(t, cmd, arg); err == nil || !strings.Contains(err.Error(), arg) {
				t.Errorf("%s: got %v", arg, err)
			}
		}
		if _, stderr, err := call(t, cmd, "-h"); !errors.Is(err, flag.ErrHelp) || !strings.Contains(stderr, "-rounds") {
			t.Errorf("-h: got %v after %q", err, stderr)
		}
	}
}
