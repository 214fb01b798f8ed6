package schedule_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/schedule"
)

func ExampleAfter() {
	pool, err := core.New()
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	ctx := context.Background()
	handle, err := schedule.After(ctx, pool, time.Millisecond, func(context.Context) (string, error) { return "due", nil })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(handle.Get(ctx))
	// Output: due <nil>
}

func ExampleFixedRate() {
	pool, err := core.New()
	if err != nil {
		log.Fatal(err)
	}
	ticks := 0 // runs never overlap, so this needs no lock
	handle, err := schedule.FixedRate(context.Background(), pool, 0, time.Millisecond, func(context.Context) error {
		ticks++
		fmt.Println("tick", ticks)
		if ticks == 3 {
			pool.Shutdown()
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	_, err = handle.Get(context.Background())
	fmt.Println(err)
	// Output:
	// tick 1
	// tick 2
	// tick 3
	// ringpool: shut down
}
