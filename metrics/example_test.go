package metrics_test

import (
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/metrics"
)

func ExampleCollector() {
	var pools metrics.Collector
	registry := prometheus.NewRegistry() // to serve with promhttp.HandlerFor
	registry.MustRegister(&pools)

	pool, err := core.New(core.WithName("thumbnails"), core.Fixed(4))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()
	if err := pools.Add(pool); err != nil {
		log.Fatal(err)
	}

	families, err := registry.Gather()
	if err != nil {
		log.Fatal(err)
	}
	for _, family := range families {
		if m := family.GetMetric()[0]; family.GetName() == "ringpool_workers_max" {
			fmt.Println(m.GetLabel()[0].GetValue(), m.GetGauge().GetValue())
		}
	}
	// Output: thumbnails 4
}
