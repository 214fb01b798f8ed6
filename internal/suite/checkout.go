package suite

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ringpool/ringpool/internal/measure"
)

// output runs a command in dir and returns what it printed.
func output(ctx context.Context, dir, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", name, args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}

// checkout returns the root of the ringpool checkout that holds the working directory.
func checkout(ctx context.Context) (string, error) {
	root, err := output(ctx, "", "git", "rev-parse", "--show-toplevel")
	if err == nil {
		_, err = os.Stat(filepath.Join(root, "bench", "peers", "go.mod"))
	}
	if err != nil {
		return "", fmt.Errorf("this needs a checkout of ringpool as the working directory: %w", err)
	}
	return root, nil
}

// measureWithPeers measures in a program built from bench/peers, which links the other libraries
// and this checkout's ringpool into one process.
func measureWithPeers(ctx context.Context, config measure.Config, out, progress io.Writer) error {
	root, err := checkout(ctx)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "benchcmp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the results matter more than a leftover file

	// Unlike go run, building first lets an interrupt reach the program itself. Windows needs the
	// extension and others ignore it.
	program := filepath.Join(dir, "peerbench.exe")
	fmt.Fprintln(progress, "building bench/peers")
	if _, err := output(ctx, filepath.Join(root, "bench", "peers"), "go", "build", "-o", program, "./cmd/peerbench"); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, config.Args()...)
	cmd.Stdout, cmd.Stderr = out, progress
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("measuring with bench/peers: %w", err)
	}
	return nil
}
