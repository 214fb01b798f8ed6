//go:build !linux

package core_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestAffinityIsAClearErrorOffLinux(t *testing.T) {
	_, err := core.New(core.WithPinnedThreads(0))
	expect.Is(t, err, errors.ErrUnsupported)
	expect.Mentions(t, err, "WithPinnedThreads", "Linux", runtime.GOOS)
}
