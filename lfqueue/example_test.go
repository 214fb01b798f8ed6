package lfqueue_test

import (
	"fmt"
	"log"

	"github.com/ringpool/ringpool/lfqueue"
)

func Example() {
	q, err := lfqueue.New[string](2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(q.Offer("a"), q.Offer("b"), q.Offer("c"))
	q.Close()
	for v, status := q.Poll(); status != lfqueue.Closed; v, status = q.Poll() {
		fmt.Println(v)
	}
	// Output:
	// OK OK Full
	// a
	// b
}

func ExampleQueue_OfferBatch() {
	q := lfqueue.NewUnbounded[int]()
	fmt.Println(q.OfferBatch([]int{1, 2, 3}))
	dst := make([]int, 2)
	n, _ := q.PollBatch(dst)
	fmt.Println(dst[:n], q.Len())
	// Output:
	// 3 OK
	// [1 2] 1
}
