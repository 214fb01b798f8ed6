package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A scratch is the directory that holds all that the gate and its child processes write.
type scratch string

func newScratch() (scratch, error) {
	dir, err := os.MkdirTemp("", "benchcmp")
	if err != nil {
		return "", err
	}
	abs, err := resolve(dir)
	if err == nil {
		err = os.Mkdir(filepath.Join(abs, "tmp"), 0o700)
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(dir))
	}
	return scratch(abs), nil
}

// resolve returns the absolute form of path, with no symbolic link in it.
func resolve(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

func (s scratch) path(name string) string { return filepath.Join(string(s), name) }

func (s scratch) remove() error {
	if os.RemoveAll(string(s)) == nil {
		return nil
	}
	// A benchmark may have left a read-only directory. What this cannot mend, RemoveAll reports.
	_ = filepath.WalkDir(string(s), func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(string(s))
}

// exec runs a program in dir with env added to its environment, and returns its standard output.
// An error includes what the program printed.
func (s scratch) exec(ctx context.Context, dir string, env []string, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	// A git hook inherits variables that would point every git command at the hook's own index.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	// A child that is killed cannot remove its temporary files, so they go where ours do.
	for _, name := range []string{"TMPDIR", "TMP", "TEMP", "GOTMPDIR"} {
		cmd.Env = append(cmd.Env, name+"="+s.path("tmp"))
	}
	cmd.Env = append(cmd.Env, env...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second // for a grandchild that keeps the pipes open

	err := runGroup(cmd)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.Bytes(), nil
	}
	if said := strings.TrimSpace(abridge(stdout.String()) + "\n" + abridge(stderr.String())); said != "" {
		err = fmt.Errorf("%w\n%s", err, said)
	}
	return stdout.Bytes(), err
}

// abridge keeps both ends of long output: a panic's message comes first, a test's verdict last.
func abridge(text string) string {
	const keep = 20
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > 2*keep {
		lines = slices.Replace(lines, keep, len(lines)-keep, "...")
	}
	return strings.Join(lines, "\n")
}
