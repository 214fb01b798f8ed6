//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// sumOfABC is the first SHA-256 example of FIPS 180-2.
const sumOfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
}

func hashtree(args ...string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	status = run(args, &out, &errs)
	return out.String(), errs.String(), status
}

func TestOutputIsThatOfSha256sum(t *testing.T) {
	version, err := exec.Command("sha256sum", "--version").Output()
	if err != nil || !strings.Contains(string(version), "GNU") || strings.Contains(string(version), ") 8.") {
		t.Skip("needs the sha256sum of GNU coreutils 9 or later")
	}
	t.Chdir(t.TempDir())
	for _, name := range []string{"a/b", "a.txt", "a-b/c", "a0", "B", `back\slash`, "new\nline/in", "car\rriage", " space", "-dash", "ünï", ".hidden"} {
		write(t, "tree/"+name, name)
	}
	for i := range window + 100 {
		write(t, fmt.Sprintf("tree/many/%d/%d", i%7, i), strings.Repeat("x", i))
	}
	write(t, "tree/0large", strings.Repeat("0123456789", 500_000))
	check(t, os.Mkdir("tree/empty", 0o755))
	check(t, unix.Mkfifo("tree/pipe", 0o644))
	for link, target := range map[string]string{"tree/loop": ".", "tree/link": "B", "tree/dangling": "nowhere", "alias": "tree/a"} {
		check(t, os.Symlink(target, link))
	}

	for _, root := range []string{".", "tree/a/", "alias", "tree/link", "tree/empty"} {
		want, err := exec.Command("sh", "-c", `find -H "$1" -type f -print0 | LC_ALL=C sort -z | xargs -0r sha256sum`, "sh", root).Output()
		check(t, err)
		if got, stderr, status := hashtree("-workers", "3", root); got != string(want) || stderr != "" || status != 0 {
			t.Errorf("%s: status %d, errors %q, output\n%.2000s\nwant\n%.2000s", root, status, stderr, got, want)
		}
	}
}

func TestWhatCannotBeReadIsReportedAndTheRestIsHashed(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "tree/z", "abc")
	check(t, unix.Mkfifo("pipe", 0o644))
	wanted := []string{`"missing": no such file`, `"pipe": not a regular file`, "file name too long"}

	// Not even the superuser can open this by its path.
	root, err := os.OpenRoot("tree")
	check(t, err)
	check(t, root.MkdirAll(strings.Repeat(strings.Repeat("d", 250)+"/", 20), 0o755))
	check(t, root.Close())
	if os.Geteuid() != 0 {
		check(t, os.WriteFile("tree/secret", nil, 0))
		wanted = append(wanted, `"tree/secret": permission denied`)
	}

	stdout, stderr, status := hashtree("missing", "pipe", "tree")
	if want := sumOfABC + "  tree/z\n"; stdout != want || status != 1 {
		t.Errorf("got status %d and %q, want 1 and %q", status, stdout, want)
	}
	for _, want := range wanted {
		if !strings.Contains(stderr, want) {
			t.Errorf("the errors lack %q:\n%s", want, stderr)
		}
	}
}

func TestAFailedWriteIsAnError(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 200 {
		write(t, fmt.Sprint(i), "")
	}
	reader, closed := io.Pipe()
	check(t, reader.Close())
	for _, root := range []string{"0", "."} { // less than a buffer of output, and more
		var stderr strings.Builder
		if status := run([]string{root}, closed, &stderr); status != 1 || !strings.Contains(stderr.String(), "closed pipe") {
			t.Errorf("%s: got status %d and %q", root, status, stderr.String())
		}
	}
}

func TestBadUsageExitsWith2(t *testing.T) {
	for _, args := range [][]string{{}, {"-workers", "0", "."}, {"-unknown"}} {
		if stdout, stderr, status := hashtree(args...); status != 2 || stdout != "" || stderr == "" {
			t.Errorf("%q: got status %d, output %q, errors %q", args, status, stdout, stderr)
		}
	}
}
