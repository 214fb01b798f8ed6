package park_test

import (
	"fmt"
	"sync"

	"github.com/ringpool/ringpool/lfqueue"
	"github.com/ringpool/ringpool/park"
)

// A worker that sleeps while its queue is empty, and follows the three rules.
func Example() {
	var lot park.Lot[struct{}]
	work := lfqueue.NewUnbounded[string]()
	wakeIfWork := func() {
		if !work.Idle() { // closing the queue is work too
			lot.Wake()
		}
	}

	var worker sync.WaitGroup
	worker.Go(func() {
		parker, searching := lot.Join(), false
		defer parker.Leave()
		for {
			word, status := work.Poll()
			if status == lfqueue.Empty {
				parker.Prepare(searching) // rule 2
				wakeIfWork()
				for searching = false; !searching; {
					searching = parker.Sleep() == park.Woken
				}
				continue
			}
			if searching && lot.EndSearch() { // rule 3
				wakeIfWork()
			}
			if searching = false; status == lfqueue.Closed {
				return
			}
			fmt.Println(word)
		}
	})

	for _, word := range []string{"never", "lost"} {
		work.Offer(word)
		lot.Wake() // rule 1
	}
	work.Close()
	lot.Wake()
	worker.Wait()
	// Output:
	// never
	// lost
}
