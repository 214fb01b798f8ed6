// Command peerbench measures ringpool, the baselines and the peers in one process, and prints the
// results in Go's benchmark format. benchcmp builds and runs it for "report" and "run -peers".
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/bench/peers"
	"github.com/ringpool/ringpool/internal/measure"
)

func main() {
	config := measure.Config{Time: measure.UsualTime}
	config.Register(flag.CommandLine)
	flag.Parse()
	if err := measure.Run(context.Background(), config, bench.Workloads(peers.Libraries()...), os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "peerbench:", err)
		os.Exit(2)
	}
}
