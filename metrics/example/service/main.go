// Service is an HTTP server that does its CPU work on a pool.
//
//	POST /stretch?rounds=N   PBKDF2-SHA-256 of the body, in hex; 503 if the pool is saturated
//	GET  /metrics            the pool's figures, for Prometheus
//
// On SIGTERM or an interrupt it stops listening, answers every request that it has accepted, logs
// the pool's figures and exits. A second signal ends it at once.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/metrics"
)

var (
	address = flag.String("listen", "127.0.0.1:8080", "address to listen on")
	workers = flag.Int("workers", runtime.GOMAXPROCS(0), "requests that are worked on at once")
	queue   = flag.Int("queue", 64, "requests that may wait for a worker")
	grace   = flag.Duration("grace", 30*time.Second, "how long to drain for after a signal")
)

func main() {
	flag.Parse()
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	if err := run(log); err != nil {
		log.Error("failed", "error", err)
		os.Exit(1)
	}
}

func run(log *slog.Logger) error {
	signalled, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	pool, err := core.New(core.WithName("stretch"), core.Fixed(*workers), core.WithQueue(*queue), core.WithTiming(1),
		core.WithStallReport(time.Minute, func(s core.Stall) { log.Error("stalled", "pool", s.Stats, "stacks", s.Stacks) }))
	if err != nil {
		return err
	}
	defer pool.ShutdownNow()

	var pools metrics.Collector
	registry := prometheus.NewRegistry()
	if err := errors.Join(pools.Add(pool), registry.Register(&pools)); err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /stretch", stretch(pool))
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	log.Info("listening", "address", listener.Addr().String())

	select {
	case err := <-failed:
		return err
	case <-signalled.Done():
		stop()
	}
	// The server goes first, so that a request which is still being read finds the pool open.
	log.Info("draining", "pool", pool.Stats())
	ctx, cancel := context.WithTimeout(context.Background(), *grace)
	defer cancel()
	err = server.Shutdown(ctx)
	pool.Shutdown()
	if err = errors.Join(err, pool.AwaitTermination(ctx)); err != nil {
		return fmt.Errorf("draining for %v: %w", *grace, err)
	}
	log.Info("drained", "pool", pool.Stats())
	return nil
}
