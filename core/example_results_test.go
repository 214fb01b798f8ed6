package core_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strconv"
	"strings"

	"github.com/ringpool/ringpool/core"
)

func ExampleSubmit() {
	pool, err := core.New()
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	ctx := context.Background()
	future, err := core.Submit(ctx, pool, func(context.Context) (int, error) { return strconv.Atoi("42") })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(future.Get(ctx))
	// Output: 42 <nil>
}

// A task that passes on its context can wait for its own pool, however small that is.
func ExampleSubmit_nested() {
	pool, err := core.New(core.Single(), core.WithQueue(1))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	var factorial func(ctx context.Context, n int) (int, error)
	factorial = func(ctx context.Context, n int) (int, error) {
		if n == 0 {
			return 1, nil
		}
		future, err := core.Submit(ctx, pool, func(ctx context.Context) (int, error) { return factorial(ctx, n-1) })
		if err != nil {
			return 0, err
		}
		rest, err := future.Get(ctx)
		return n * rest, err
	}
	fmt.Println(factorial(context.Background(), 10))
	// Output: 3628800 <nil>
}

func ExampleGroup() {
	pool, err := core.New(core.Fixed(2))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	ctx := context.Background()
	g := core.NewGroup(ctx, pool)
	g.Go(ctx, func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
	g.Go(ctx, func(context.Context) error { return errors.New("disk full") })
	fmt.Println(g.Wait())
	// Output: disk full
}

func ExampleInvokeAny() {
	pool, err := core.New(core.Fixed(2))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	origin := func(ctx context.Context) (string, error) { <-ctx.Done(); return "", ctx.Err() }
	mirror := func(context.Context) (string, error) { return "from the mirror", nil }
	fmt.Println(core.InvokeAny(context.Background(), pool, origin, mirror))
	// Output: from the mirror <nil>
}

func ExampleInvokeAll() {
	pool, err := core.New()
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	fmt.Println(core.InvokeAll(context.Background(), pool,
		func(context.Context) (int, error) { return 1, nil },
		func(context.Context) (int, error) { return 0, errors.New("no luck") }))
	// Output: [{1 <nil>} {0 no luck}]
}

func ExampleMap() {
	pool, err := core.New()
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	parse := func(_ context.Context, text string) (int, error) { return strconv.Atoi(text) }
	fmt.Println(core.Map(context.Background(), pool, []string{"3", "1", "2"}, parse))
	// Output: [3 1 2] <nil>
}

func ExampleMapSeq() {
	pool, err := core.New()
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	length := func(_ context.Context, word string) (int, error) { return len(word), nil }
	for n, err := range core.MapSeq(context.Background(), pool, strings.FieldsSeq("a stream of words"), 2, length) {
		fmt.Println(n, err)
	}
	// Output:
	// 1 <nil>
	// 6 <nil>
	// 2 <nil>
	// 5 <nil>
}
