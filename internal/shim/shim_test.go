package shim_test

import (
	"math"
	"runtime"
	"sync"
	"testing"

	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/internal/shim"
)

func TestReleaseStoreWritesOneWholeWord(t *testing.T) {
	var words [3]shim.Uint64
	shim.StoreRelease(&words[1], math.MaxUint64-1)
	expect.Equal(t, "words", [3]uint64{words[0].Load(), words[1].Load(), words[2].Load()}, [3]uint64{0, math.MaxUint64 - 1, 0})
}

// Two goroutines chase each other round a ring of messages, each of several cache lines, with
// nothing but the release store between them. If it overtook an earlier write, a stale word would
// be read; if it overtook an earlier read, a word from the future would be.
func TestReleaseStorePublishesAllThatCameBeforeIt(t *testing.T) {
	const turns = 400
	ring := make([]struct {
		turn    shim.Uint64
		message [20]uint64
	}, 500)
	var wg sync.WaitGroup
	for side := range uint64(2) {
		wg.Go(func() {
			for n := side; n < turns; n += 2 {
				for i := range ring {
					slot := &ring[i]
					for looks := 1; slot.turn.Load() != n; looks++ {
						if looks%256 == 0 {
							runtime.Gosched()
						}
					}
					for j, word := range &slot.message {
						if word != n && !t.Failed() {
							t.Errorf("in turn %d, word %d is %d", n, j, word)
						}
						slot.message[j] = n + 1
					}
					shim.StoreRelease(&slot.turn, n+1)
				}
			}
		})
	}
	wg.Wait()
}

func TestSignalKeepsOneTokenAndNeverBlocks(t *testing.T) {
	c := make(chan struct{}, 1)
	shim.Signal(c)
	shim.Signal(c)
	shim.Recv(c)
	expect.Equal(t, "tokens left", len(c), 0)
}

func TestReceivesSayWhichChannelWasReady(t *testing.T) {
	ready, never := make(chan struct{}), make(chan struct{})
	shim.Close(ready)
	expect.True(t, shim.Recv2(ready, nil) && shim.Recv2(ready, never) && !shim.Recv2(never, ready), "Recv2 tells a from b")
	expect.List(t, "Recv3", []int{shim.Recv3(ready, nil, never), shim.Recv3(nil, ready, nil), shim.Recv3(never, nil, ready)}, 0, 1, 2)
}
