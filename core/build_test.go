package core_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ringpool/ringpool/internal/expect"
)

const (
	module = "github.com/ringpool/ringpool"
	// program imports core and nothing else that could bring in the bodies of the atomics.
	program = "./testdata/program"
)

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	expect.True(t, err == nil, "go %v worked: %v\n%s", args, err, &stderr)
	return string(out)
}

func TestProgramThatImportsCoreLinksOnlyTwoOtherModules(t *testing.T) {
	modules := strings.Fields(goCommand(t, "list", "-deps", "-f", "{{if not .Standard}}{{.Module.Path}}{{end}}", program))
	slices.Sort(modules)
	expect.List(t, "modules", slices.Compact(modules), "github.com/puzpuzpuz/xsync/v3", module, "golang.org/x/sys")
}

// The engine is generic, so its atomics are inlined only by the relay that package shim starts.
func TestAtomicsAreInlinedInAProgramThatImportsOnlyCore(t *testing.T) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("atomics may be calls on this processor")
	}
	binary := filepath.Join(t.TempDir(), "program")
	goCommand(t, "build", "-o", binary, program)
	listing := goCommand(t, "tool", "objdump", "-s", "^"+regexp.QuoteMeta(module), binary)
	expect.True(t, strings.Contains(listing, "]).stream(SB)"), "the listing has the worker's loop")
	atomicCall := regexp.MustCompile(`CALL sync/atomic\.\(\*.*\)\.(Load|CompareAndSwap)\(SB\)`)
	var calls []string
	for function := range strings.SplitSeq(listing, "TEXT ") {
		if call := atomicCall.FindString(function); call != "" {
			name, _, _ := strings.Cut(function, "(SB)")
			calls = append(calls, name+": "+call+"\n")
		}
	}
	expect.List(t, "calls", calls)
}
