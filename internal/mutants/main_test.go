package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestEveryMutantAppliesToTheCode(t *testing.T) {
	for _, m := range mutants {
		if _, err := m.apply("../.."); err != nil {
			t.Errorf("%v: %v", m, err)
		}
	}
}

func TestOnlyAFailingCheckCountsAsCaught(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"go.mod": {Data: []byte("module sample\n")},
		"a.go":   {Data: []byte("package sample\nconst tested, untested = 1, 2\n")},
		"a_test.go": {Data: []byte(`package sample
			import "testing"
			func TestGood(t *testing.T) { if tested != 1 { t.Fatal("it changed") } }
			func TestBroken(t *testing.T) { t.Fatal("always") }`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, from, to, test, want string
	}{
		{"caught", "1", "3", "TestGood", "it changed\nAll 1 were caught"},
		{"survives", "2", "3", "TestGood", "TestGood still passes"},
		{"text is missing", "4", "3", "TestGood", "occurs 0 times"},
		{"text is ambiguous", "tested", "3", "TestGood", "occurs 2 times"},
		{"does not compile", "1", "absent", "TestGood", "undefined: absent"},
		{"check fails anyway", "1", "3", "TestBroken", "without any mutant"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var out strings.Builder
			err := run(&out, root, []mutant{{"a.go", c.name, c.from, c.to, check{".", c.test}}}, "")
			if err != nil {
				out.WriteString(err.Error())
			}
			if (err == nil) != (c.name == "caught") || !strings.Contains(out.String(), c.want) {
				t.Errorf("got %q, want %q", out.String(), c.want)
			}
		})
	}
}
