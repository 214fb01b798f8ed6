// Program instantiates the engine as a user's would, for the tests of what it compiles to.
package main

import (
	"context"

	"github.com/ringpool/ringpool/core"
)

type point struct{ x, y int }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func main() {
	ctx := context.Background()
	pool, points := must(core.New()), must(core.NewOf(func(p point) { println(p.x, p.y) }))
	future := must(core.Submit(ctx, pool, func(context.Context) (point, error) { return point{1, 2}, nil }))
	must(0, points.Execute(must(future.Get(ctx))))
	must(0, points.Close())
	must(0, pool.Close())
}
