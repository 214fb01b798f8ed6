package core_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strings"
	"sync/atomic"

	"github.com/ringpool/ringpool/core"
)

func Example() {
	pool, err := core.New(core.WithWorkers(4, 16), core.WithQueue(1024))
	if err != nil {
		log.Fatal(err)
	}
	var sum atomic.Int64
	for i := range int64(100) {
		if err := pool.Execute(func() { sum.Add(i) }); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(pool.Close(), sum.Load())
	// Output: <nil> 4950
}

func ExampleNewOf() {
	pool, err := core.NewOf(func(word string) { fmt.Println(strings.ToUpper(word)) }, core.Single())
	if err != nil {
		log.Fatal(err)
	}
	accepted, err := pool.ExecuteBatch(context.Background(), []string{"in", "order"})
	fmt.Println(accepted, err, pool.Close())
	// Output:
	// IN
	// ORDER
	// 2 <nil> <nil>
}

// Each worker reuses a buffer of its own, on a thread of its own, with no lock.
func ExampleNewPerWorker() {
	var total atomic.Int64
	pool, err := core.NewPerWorker(func(int) (func(string), func(), error) {
		var buffer bytes.Buffer
		handle := func(line string) { buffer.WriteString(line) }
		teardown := func() { total.Add(int64(buffer.Len())) }
		return handle, teardown, nil
	}, core.Fixed(2), core.WithPinnedThreads())
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.ExecuteBatch(context.Background(), []string{"one", "two", "three"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(pool.Close(), total.Load())
	// Output: <nil> 11
}

func ExamplePoolOf_Execute_saturated() {
	pool, err := core.New(core.Single(), core.WithQueue(1))
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		fmt.Println(pool.Execute(func() { <-pool.Context().Done() }))
	}
	fmt.Println(len(pool.ShutdownNow()), "never started")
	fmt.Println(pool.AwaitTermination(context.Background()), pool.State())
	// Output:
	// <nil>
	// <nil>
	// ringpool: saturated
	// 1 never started
	// <nil> Terminated
}

func ExamplePoolOf_Reconfigure() {
	pool, err := core.New(core.Fixed(2))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pool.Reconfigure(core.WithWorkers(4, 8), core.WithPolicy(core.Block)))
	fmt.Println(pool.Reconfigure(core.WithWorkers(4, 3)))
	fmt.Println(pool.Stats().Max, pool.Close())
	// Output:
	// <nil>
	// ringpool: max workers 3 is below core workers 4
	// 8 <nil>
}

func ExamplePoolOf_Pause() {
	pool, err := core.New()
	if err != nil {
		log.Fatal(err)
	}
	pool.Pause()
	fmt.Println(pool.Execute(func() { fmt.Println("ran") }), pool.Stats().Queued)
	pool.Resume()
	fmt.Println(pool.AwaitIdle(context.Background()), pool.Close())
	// Output:
	// <nil> 1
	// ran
	// <nil> <nil>
}
