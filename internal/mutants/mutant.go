package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A mutant is one deliberate fault, and the check that must notice it.
type mutant struct {
	file, fault string
	from, to    string // from must occur exactly once in the file
	check       check
}

// A check is a package and a -run pattern.
type check struct{ pkg, run string }

func (m mutant) String() string { return m.file + ": " + m.fault }

// apply returns the file's text with the fault in it.
func (m mutant) apply(root string) (string, error) {
	source, err := os.ReadFile(filepath.Join(root, m.file))
	if err != nil {
		return "", err
	}
	if n := strings.Count(string(source), m.from); n != 1 {
		return "", fmt.Errorf("%q occurs %d times in %s, not once", m.from, n, m.file)
	}
	return strings.Replace(string(source), m.from, m.to, 1), nil
}

// try returns how the check failed on the mutant, or an error if it did not.
func (m mutant) try(root string) (failure string, err error) {
	text, err := m.apply(root)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "mutant")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	source, overlay := filepath.Join(dir, "mutant.go"), filepath.Join(dir, "overlay.json")
	mapping, err := json.Marshal(map[string]map[string]string{"Replace": {m.file: source}})
	if err = errors.Join(err, os.WriteFile(source, []byte(text), 0o600), os.WriteFile(overlay, mapping, 0o600)); err != nil {
		return "", err
	}
	failure, err = goTest(root, "-overlay", overlay, "-run", m.check.run, m.check.pkg)
	if err == nil && failure == "" {
		err = fmt.Errorf("%s still passes", m.check.run)
	}
	return failure, err
}

// goTest returns the name and first message of the first test that fails, or "" if all pass.
// Any other way of failing, such as a compile error or a timeout, is an error.
func goTest(root string, args ...string) (failure string, err error) {
	const quickBuild = "-gcflags=./...=-l -dwarf=false" // compiling takes far longer than catching
	cmd := exec.Command("go", append([]string{"test", "-json", "-tags=explore", quickBuild, "-vet=off", "-failfast", "-timeout=2m"}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = root, &stderr
	stdout, err := cmd.Output()
	said := map[string]string{}
	for line := range bytes.Lines(stdout) {
		var event struct{ Action, Test, Output string }
		if err := json.Unmarshal(line, &event); err != nil {
			return "", fmt.Errorf("reading go test's output: %w", err)
		}
		if event.Action == "fail" && event.Test != "" {
			message, _, _ := strings.Cut(strings.TrimSpace(said[event.Test]), "\n")
			return fmt.Sprintf("%s: %.150s", event.Test, message), nil
		}
		if !strings.HasPrefix(event.Output, "=== ") {
			said[event.Test] += event.Output
		}
	}
	if err != nil {
		return "", fmt.Errorf("go test: %w\n%s%s", err, said[""], &stderr)
	}
	return "", nil
}
