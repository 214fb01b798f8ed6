package main

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/ringpool/ringpool/core"
)

// These bound the work and the memory that one request can ask for.
const (
	mostRounds = 5_000_000
	mostBytes  = 4096
)

// salt is fixed because the result stands for any CPU work, and protects no password.
const salt = "ringpool example"

// stretch reads a request on the connection's goroutine, so that a slow client holds no worker.
// If the client goes away while its task is queued, the task never runs.
func stretch(pool *core.Pool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		rounds, err := strconv.Atoi(r.URL.Query().Get("rounds"))
		if err != nil || rounds < 1 || rounds > mostRounds {
			http.Error(w, fmt.Sprintf("rounds must be a number from 1 to %d", mostRounds), http.StatusBadRequest)
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostBytes))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}

		var key []byte
		future, err := core.Submit(r.Context(), pool, func(context.Context) ([]byte, error) {
			return pbkdf2.Key(sha256.New, string(body), []byte(salt), rounds, sha256.Size)
		})
		if err == nil {
			key, err = future.Get(r.Context())
		}
		switch {
		case errors.Is(err, core.ErrSaturated), errors.Is(err, core.ErrShutdown):
			w.Header().Set("Retry-After", "1")
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			fmt.Fprintf(w, "%x\n", key)
		}
	}
}
