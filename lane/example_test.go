package lane_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
)

// At most two of these calls run at once, however many workers the pool has.
func ExampleLimit() {
	pool, err := core.New(core.Fixed(8))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	database, err := lane.NewLimit(pool, 2)
	if err != nil {
		log.Fatal(err)
	}

	rows, err := core.Map(context.Background(), database, []int{1, 2, 3}, func(_ context.Context, id int) (string, error) {
		return fmt.Sprint("row", id), nil
	})
	fmt.Println(rows, err)
	// Output: [row1 row2 row3] <nil>
}

// Each account's changes run in order, so they need no lock.
func ExampleKeyed() {
	pool, err := core.New()
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	accounts, err := lane.NewKeyed[string](pool)
	if err != nil {
		log.Fatal(err)
	}

	ctx, balance := context.Background(), 0
	for _, change := range []func(){func() { balance += 100 }, func() { balance *= 2 }, func() { balance -= 30 }} {
		if err := accounts.ExecuteWait(ctx, "ada", change); err != nil {
			log.Fatal(err)
		}
	}
	read, err := core.Submit(ctx, accounts.Key("ada"), func(context.Context) (int, error) { return balance, nil })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(read.Get(ctx))
	// Output: 170 <nil>
}

func ExamplePriority() {
	const interactive, batch = 0, 1
	pool, err := core.New(core.Single())
	if err != nil {
		log.Fatal(err)
	}
	jobs, err := lane.NewPriority(pool, 2)
	if err != nil {
		log.Fatal(err)
	}

	pool.Pause() // so that both tasks are waiting when the worker chooses
	if err := jobs.Execute(batch, func() { fmt.Println("report") }); err != nil {
		log.Fatal(err)
	}
	if err := jobs.Execute(interactive, func() { fmt.Println("click") }); err != nil {
		log.Fatal(err)
	}
	if err := pool.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// click
	// report
}
