//go:build !linux

package osthread

import (
	"errors"
	"testing"

	"github.com/ringpool/ringpool/internal/expect"
)

func TestAffinityIsUnsupported(t *testing.T) {
	expect.OK(t, CheckCPUs(nil))
	expect.Is(t, CheckCPUs([]int{0}), errors.ErrUnsupported)
	expect.Is(t, SetCPU(0), errors.ErrUnsupported)
}
