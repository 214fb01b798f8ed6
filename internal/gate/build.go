package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	gobuild "go/build"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A listed is what go list says of a package.
type listed struct {
	ImportPath, Dir string

	GoFiles, CgoFiles, InvalidGoFiles, TestGoFiles, XTestGoFiles []string

	from string // the directory that go list ran in
}

// A binary is one side's compiled tests of one package.
type binary struct {
	scratch
	listed
	file string
}

// build compiles both sides of every package that has benchmarks. A side that has none is nil.
func build(ctx context.Context, cfg config, trees [2]*tree, log io.Writer) (map[string][2]*binary, error) {
	var lists [2][]listed
	for _, pattern := range cfg.patterns {
		found := false
		for side, t := range trees {
			pkgs, err := t.list(ctx, cfg, pattern)
			if err != nil {
				return nil, fmt.Errorf("listing %s in %s: %w", pattern, t.name, err)
			}
			lists[side] = append(lists[side], pkgs...)
			found = found || len(pkgs) > 0
		}
		if !found {
			return nil, fmt.Errorf("%s matches no package on either side; name a directory in a Go module", pattern)
		}
	}

	built := map[string][2]*binary{}
	for side, t := range trees {
		fmt.Fprintln(log, "building", t.name)
		for i, p := range lists[side] {
			pair := built[p.ImportPath]
			if pair[side] != nil || !p.mayHaveBenchmarks() {
				continue
			}
			// Names of one length give the two sides' processes the same initial stack.
			file := t.path(fmt.Sprintf("%d-%04d.test.exe", side, i))
			_, err := t.exec(ctx, p.from, t.env, "go", goArgs(cfg, "test", "-c", "-vet=off", "-o", file, p.ImportPath)...)
			if err != nil {
				return nil, fmt.Errorf("building %s in %s: %w", p.ImportPath, t.name, err)
			}
			pair[side] = &binary{t.scratch, p, file}
			built[p.ImportPath] = pair
		}
	}
	return built, nil
}

func goArgs(cfg config, verb string, args ...string) []string {
	if cfg.tags == "" { // an empty -tags would override GOFLAGS
		return append([]string{verb}, args...)
	}
	return append([]string{verb, "-tags=" + cfg.tags}, args...)
}

// list returns the packages of t that match pattern, which may be none.
func (t *tree) list(ctx context.Context, cfg config, pattern string) ([]listed, error) {
	// A pattern that is a path is listed from its own directory, which may be in a nested module.
	dir := t.locate(t.cwd)
	if gobuild.IsLocalImport(filepath.ToSlash(pattern)) || filepath.IsAbs(pattern) {
		fixed, rest := pattern, ""
		if before, _, wild := strings.Cut(pattern, "..."); wild {
			fixed, _ = filepath.Split(before)
			rest = pattern[len(fixed):]
		}
		dir, pattern = t.follow(t.cwd, fixed), "./"+filepath.ToSlash(rest)
	}
	if !exists(dir) {
		return nil, nil
	}
	out, err := t.exec(ctx, dir, t.env, "go", goArgs(cfg, "list", "-e",
		"-json=ImportPath,Dir,GoFiles,CgoFiles,InvalidGoFiles,TestGoFiles,XTestGoFiles", "--", pattern)...)
	if err != nil {
		return nil, err
	}
	var pkgs []listed
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		p := listed{from: dir}
		if err := dec.Decode(&p); err != nil {
			return nil, err
		}
		// With -e, a pattern that names nothing comes back as a package with no files.
		if len(slices.Concat(p.GoFiles, p.CgoFiles, p.InvalidGoFiles, p.TestGoFiles, p.XTestGoFiles)) > 0 {
			pkgs = append(pkgs, p)
		}
	}
	return pkgs, nil
}

// mayHaveBenchmarks spares a package without any the cost of a build and of its TestMain.
// A file that cannot be read is left for the build to report.
func (p listed) mayHaveBenchmarks() bool {
	return slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles, p.InvalidGoFiles), func(name string) bool {
		src, err := os.ReadFile(filepath.Join(p.Dir, name))
		return err != nil || bytes.Contains(src, []byte("Benchmark"))
	})
}

// run takes one sample of each benchmark that matches pattern. Like go test, it runs the binary in
// the package's directory and closes the output with an "ok" or "FAIL" line.
func (b *binary) run(ctx context.Context, cfg config, pattern string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, cfg.timeout, fmt.Errorf("still running after -timeout %v", cfg.timeout))
	defer cancel()
	start := time.Now()
	out, err := b.exec(ctx, b.Dir, nil, b.file, "-test.paniconexit0", "-test.run=^$", "-test.benchmem",
		"-test.bench="+pattern, "-test.benchtime="+cfg.benchtime, "-test.cpu="+cfg.cpu)
	word := "ok  "
	if err != nil {
		word = "FAIL"
	}
	return fmt.Appendf(out, "\n%s\t%s\t%.3fs\n", word, b.ImportPath, time.Since(start).Seconds()), err
}
