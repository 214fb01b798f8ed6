package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringpool/ringpool/internal/compare"
)

// A sandbox is a directory with a git repository in "repo" and the gate's temporary directory in "tmp".
type sandbox struct {
	*testing.T
	dir string
}

func newSandbox(t *testing.T, files map[string]string) sandbox {
	if _, err := exec.LookPath("git"); err != nil || testing.Short() {
		t.Skip("runs git and the go command")
	}
	s := sandbox{t, t.TempDir()}
	s.write(map[string]string{"../tmp/.keep": "", "../gitconfig": "[user]\nname=t\nemail=t@example.com\n"})
	s.write(files)
	for _, name := range []string{"TMPDIR", "TMP", "TEMP"} {
		t.Setenv(name, filepath.Join(s.dir, "tmp"))
	}
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GOWORK", "GOFLAGS", "GOARCH"} {
		t.Setenv(name, "") // restores it afterwards
		s.must(os.Unsetenv(name))
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(s.dir, "gitconfig"))
	t.Chdir(filepath.Join(s.dir, "repo"))
	s.commit(".")
	return s
}

func (s sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) write(files map[string]string) {
	for name, text := range files {
		path := filepath.Join(s.dir, "repo", name)
		s.must(os.MkdirAll(filepath.Dir(path), 0o777))
		s.must(os.WriteFile(path, []byte(text), 0o666))
	}
}

func (s sandbox) git(args ...string) {
	s.Helper()
	if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
		s.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (s sandbox) commit(dir string) {
	s.git("-C", dir, "init", "-q")
	s.git("-C", dir, "add", "-A")
	s.git("-C", dir, "commit", "-qm", "commit")
}

func (s sandbox) snapshot() map[string]string {
	files := map[string]string{}
	s.must(filepath.WalkDir(s.dir, func(path string, d fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !d.IsDir() {
			data, err = os.ReadFile(path)
		}
		files[path] = string(data)
		return err
	}))
	return files
}

// gate runs the command, and checks that it left the sandbox, .git included, as it was.
func (s sandbox) gate(ctx context.Context, args ...string) (string, error) {
	s.Helper()
	before := s.snapshot()
	var out bytes.Buffer
	err := Run(ctx, append([]string{"-base", "HEAD", "-rounds", "6", "-benchtime", "1x", "-units", "ns/op"}, args...), &out, io.Discard)
	if !maps.Equal(before, s.snapshot()) {
		s.Error("the gate changed the repository or left temporary files")
	}
	return out.String(), err
}

// expect checks the kind of outcome, and that the output or the error says each of words.
func (s sandbox) expect(outcome string, args []string, words ...string) {
	s.Helper()
	out, err := s.gate(s.Context(), args...)
	got := "pass"
	if errors.Is(err, compare.ErrRegression) {
		got = "regression"
	} else if err != nil {
		got = "error"
	}
	out += fmt.Sprint(err)
	if got != outcome {
		s.Fatalf("%v: got %s, want %s:\n%s", args, got, outcome, out)
	}
	for _, w := range words {
		if !strings.Contains(out, w) {
			s.Errorf("%v: no %q in:\n%s", args, w, out)
		}
	}
}

func module(path, more string) string { return "module " + path + "\ngo 1.22\n" + more }

// benchmark returns a test file whose benchmark reports the value of expr as its time.
func benchmark(imports, expr string) string {
	return fmt.Sprintf("package p\nimport (\"testing\";%s)\nfunc BenchmarkCost(b *testing.B) {\n"+
		"b.Run(\"a+b (1)/n-4\", func(b *testing.B) { b.ReportMetric(float64(%s), \"ns/op\") })\n}\n", imports, expr)
}

func constant(pkg string, n int) string { return fmt.Sprintf("package %s\nconst N = %d\n", pkg, n) }

func TestEachSideRunsInItsOwnPackageDirectory(t *testing.T) {
	s := newSandbox(t, map[string]string{
		".gitattributes":    "testdata export-ignore\n",
		"go/go.mod":         module("m", ""),
		"go/p/p_test.go":    benchmark(`"os"`, `func() int { d, _ := os.ReadFile("testdata/in"); return len(d) }()`),
		"go/p/testdata/in":  "1234",
		"go/q/none_test.go": "package q\nvar broken int = \"but has no benchmarks\"\n",
	})
	s.git("config", "core.splitIndex", "true")
	s.git("update-ref", "refs/heads/-odd", "HEAD")
	t.Chdir("go")
	s.expect("pass", []string{"-base", "-odd"})

	s.write(map[string]string{"go/p/testdata/in": "123456"})
	saved := filepath.Join(filepath.Dir(s.dir), "saved")
	s.expect("regression", []string{"./p", "-save", saved}, "+50.00%", "(rerun)")
	for _, suffix := range []string{".txt", "-rerun.txt"} {
		err := compare.Run([]string{filepath.Join(saved, "old"+suffix), filepath.Join(saved, "new"+suffix)}, nil, io.Discard)
		if !errors.Is(err, compare.ErrRegression) {
			t.Errorf("comparing the saved *%s: %v", suffix, err)
		}
	}
	s.expect("error", []string{"-bench", "Nothing"}, "no benchmark ran", "Nothing")
}

func TestPackagesOnOneSideAreNamed(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"go.mod": module("m", ""), "kept/p_test.go": benchmark("", "1"), "gone/p_test.go": benchmark("", "1"),
	})
	s.must(os.RemoveAll("gone"))
	s.write(map[string]string{"untracked/p_test.go": benchmark("", "1")})
	s.expect("regression", nil, "vanished: m/gone.Cost", "added: m/untracked.Cost")
	s.expect("pass", []string{"-allow-missing", "m/kept", "m/gone", "./untracked"}, "vanished: m/gone.Cost")
	s.expect("error", []string{"./kept", "./typo"}, "./typo matches no package")
}

func TestNestedModulesFollowTheirReplaceLines(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"../outside/go.mod": module("outside", ""), "../outside/n.go": constant("outside", 10),
		"go.mod": module("m", ""), "n.go": constant("m", 10),
		"abs/go.mod": module("abs", ""), "abs/n.go": constant("abs", 10),
		"nested/p_test.go": benchmark(`"m";"outside";"abs"`, "m.N + outside.N + abs.N"),
	})
	s.write(map[string]string{"nested/go.mod": module("nested", fmt.Sprintf(
		"require (\nm v0.0.0\noutside v0.0.0\nabs v0.0.0\n)\nreplace m => ../\nreplace outside => ../../outside\nreplace abs => %q\n",
		filepath.Join(s.dir, "repo", "abs")))})
	s.commit(".")
	s.write(map[string]string{"n.go": constant("m", 13), "abs/n.go": constant("abs", 16)})
	s.expect("regression", []string{"./nested/..."}, "+30.00%")
}

func TestAWorkspaceAboveTheRepositoryAndASubmoduleReachTheBase(t *testing.T) {
	s := newSandbox(t, map[string]string{
		"../go.work":        "go 1.22\nuse ./repo\nuse ./outside\n",
		"../outside/go.mod": module("outside", ""), "../outside/n.go": constant("outside", 10),
		"go.mod": module("m", ""), "p_test.go": benchmark(`"m/sub";"outside"`, "sub.N + outside.N"),
	})
	s.write(map[string]string{"sub/n.go": constant("sub", 10)})
	s.commit("sub")
	s.commit(".")
	s.write(map[string]string{"sub/n.go": constant("sub", 14)})
	s.expect("regression", nil, "+20.00%")
}

func TestWhatCannotBeMeasuredIsAnErrorWithTheCause(t *testing.T) {
	s := newSandbox(t, map[string]string{"go.mod": module("m", ""), "p_test.go": benchmark("", "1")})
	s.expect("error", []string{"-base", "--all"}, `"--all" is not a commit`)
	s.expect("error", []string{"-base", ""}, "needs -base")
	s.expect("error", []string{"-rounds", "3"}, "at least 5")
	s.expect("error", []string{"-benchtime", "10"}, "neither a duration")
	s.expect("error", []string{"-timeout", "1ns"}, "-timeout 1ns")
	s.write(map[string]string{"p_test.go": benchmark("", "undeclared")})
	s.expect("error", nil, "building m in the working tree", "undeclared")
	s.write(map[string]string{"p_test.go": benchmark("", `func() int { panic("boom") }()`)})
	s.expect("error", nil, "m in the working tree", "boom")
}

func TestCancellingStopsTheBenchmarkAndLeavesNothing(t *testing.T) {
	// The benchmark makes a temporary file, tells the test that it runs, and waits for ever.
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := newSandbox(t, map[string]string{"go.mod": module("m", ""), "p_test.go": benchmark(`"net"`, fmt.Sprintf(
		`func() int { b.TempDir(); c, _ := net.Dial("tcp", %q); n, _ := c.Read(make([]byte, 1)); return n }()`, ln.Addr()))})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		if conn, err := ln.Accept(); err == nil {
			cancel()
			_, _ = io.Copy(io.Discard, conn) // until the process dies
			_ = conn.Close()
		}
	}()
	if _, err := s.gate(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
	s.must(ln.Close())
	<-gone
}
