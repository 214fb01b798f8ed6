package main

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"
)

func results(ns string) string {
	return "goos: linux\n" + strings.Repeat("BenchmarkX-2\t100\t"+ns+" ns/op\n", 6) + "PASS\n"
}

func TestExitStatus(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("old.txt", []byte(results("100")), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args, stdin    string
		status         int
		stdout, stderr string
	}{
		{"compare old.txt -", results("100"), 0, "PASS", ""},
		{"compare old.txt -", results("150"), 1, "FAIL", "regression"},
		{"compare -threshold 60 old.txt -", results("150"), 0, "PASS", ""},
		{"compare old.txt --threshold=60 -", results("150"), 0, "PASS", ""},
		{"compare old.txt -", "", 2, "", "empty"},
		{"compare old.txt -", strings.TrimSuffix(results("100"), "PASS\n"), 2, "", "cut off"},
		{"compare old.txt - -allow-unfinished", strings.TrimSuffix(results("100"), "PASS\n"), 0, "PASS", ""},
		{"compare old.txt absent.txt", "", 2, "", "absent.txt"},
		{"compare - -", "", 2, "", "only one"},
		{"compare -bogus", "", 2, "", "-bogus"},
		{"gate", "", 2, "", "-base"},
		{"bogus", "", 2, "", "unknown command"},
		{"-h", "", 0, "usage: benchcmp COMMAND", ""},
		{"compare -h", "", 0, "-threshold", ""},
		{"help gate", "", 0, "-rounds", ""},
		{"-bogus", "", 2, "", "-bogus"},
		{"run -h", "", 0, "", "benchcmp run"},
		{"report -h", "", 0, "", "benchcmp report"},
	} {
		var stdout, stderr bytes.Buffer
		status := run(t.Context(), strings.Fields(c.args), strings.NewReader(c.stdin), &stdout, &stderr)
		if status != c.status || !strings.Contains(stdout.String(), c.stdout) || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("%s: status %d, want %d\nstdout: %s\nstderr: %s", c.args, status, c.status, &stdout, &stderr)
		}
	}
}

func TestAnInterruptIsNeitherAPassNorARegression(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out bytes.Buffer
	if status := run(ctx, []string{"gate", "-base", "HEAD"}, nil, &out, &out); status != 130 {
		t.Errorf("status %d: %s", status, &out)
	}
}
