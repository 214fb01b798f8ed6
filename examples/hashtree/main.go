// Hashtree prints the SHA-256 of every regular file under the paths it is given, hashing several
// files at once. For one path its output is that of
//
//	find -H PATH -type f -print0 | LC_ALL=C sort -z | xargs -0r sha256sum
//
// so "sha256sum --check" can read it. Symbolic links are followed only when they are arguments;
// those inside a tree are skipped, as are pipes, sockets and devices. What cannot be read is
// reported and the rest is still hashed, with exit status 1.
//
// Memory does not grow with the size or the number of the files, apart from the listing of each
// directory between the root and the current file.
package main

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/ringpool/ringpool/core"
)

// window is how far hashing may run ahead of printing, so that one large file idles no worker.
const window = 1024

var errNotRegular = errors.New("not a regular file")

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) (status int) {
	flags := flag.NewFlagSet("hashtree", flag.ContinueOnError)
	flags.SetOutput(stderr)
	workers := flags.Int("workers", runtime.GOMAXPROCS(0), "how many files to hash at once")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if flags.NArg() == 0 {
		fmt.Fprintln(stderr, "usage: hashtree [-workers N] PATH...")
		return 2
	}
	pool, err := core.New(core.Fixed(*workers))
	if err != nil {
		fmt.Fprintln(stderr, "hashtree: -workers:", err)
		return 2
	}
	defer pool.Shutdown()

	out := bufio.NewWriter(stdout)
	for f, err := range core.MapSeq(context.Background(), pool, files(flags.Args()), window, hash) {
		if err == nil && f.err == nil {
			_, err = out.WriteString(f.line())
		}
		if err != nil {
			fmt.Fprintln(stderr, "hashtree:", err)
			return 1
		}
		if f.err != nil {
			fmt.Fprintf(stderr, "hashtree: %q: %v\n", f.path, withoutPath(f.err))
			status = 1
		}
	}
	if err := out.Flush(); err != nil {
		fmt.Fprintln(stderr, "hashtree:", err)
		return 1
	}
	return status
}

// A file carries its own error, because an error from MapSeq's function would end the sequence.
type file struct {
	path string
	sum  []byte
	err  error
}

func hash(_ context.Context, f file) (file, error) {
	if f.err == nil {
		f.sum, f.err = sum(f.path)
	}
	return f, nil
}

func sum(path string) ([]byte, error) {
	// Without O_NONBLOCK, opening a pipe would wait for a writer.
	in, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer in.Close() //nolint:errcheck // it is only read
	info, err := in.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	h := sha256.New()
	_, err = io.Copy(h, in)
	return h.Sum(nil), err
}

var escaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)

// line is in the format of GNU coreutils 9, where a backslash first says that the name is escaped.
func (f file) line() string {
	name, mark := escaper.Replace(f.path), ""
	if name != f.path {
		mark = `\`
	}
	return fmt.Sprintf("%s%x  %s\n", mark, f.sum, name)
}

// withoutPath drops the path from a message, which could otherwise hold a line break.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
