package bench_test

import (
	"context"
	"fmt"

	"github.com/ringpool/ringpool/bench"
)

// A library joins every workload that it has an entry for, and must run every task.
func ExampleLibrary() {
	careless := bench.Library{Name: "careless", Entries: map[bench.Entry]bench.Opener{
		bench.Execute: func(_ bench.Shape, tasks *bench.Tasks) (bench.Pool, error) {
			lose := func(func()) error { return nil }
			return bench.Pool{Submit: bench.Each(tasks.Funcs(), lose), Close: bench.Closer(nil)}, nil
		},
	}}
	w := bench.Workloads(careless)[0]
	_, err := bench.NewRunner(w).Run(context.Background(), w.Contenders[len(w.Contenders)-1], 100)
	fmt.Println(err)
	// Output: empty-1x2/careless: task 0 of 100 ran 0 times, want 1
}
