//go:build unix

package main

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ringpool/ringpool/core"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A record is a line of the service's log.
type record struct {
	Msg, Address string
	Pool         core.Stats
}

// start builds the service and runs it on a free port of the loopback address.
func start(t *testing.T, args ...string) (service *exec.Cmd, next func(msg string) record) {
	binary := filepath.Join(t.TempDir(), "service")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	service = exec.CommandContext(ctx, binary, append(args, "-listen", "127.0.0.1:0")...)
	stderr, err := service.StderrPipe()
	check(t, err)
	t.Cleanup(func() { cancel(); _ = service.Wait() }) // a test that passes has waited already
	check(t, service.Start())
	log := json.NewDecoder(stderr)
	return service, func(msg string) (r record) {
		t.Helper()
		if err := log.Decode(&r); err != nil || r.Msg != msg {
			t.Fatalf("the service logged %+v (%v), want %q", r, err, msg)
		}
		return r
	}
}

type answer struct {
	status int
	body   string
	err    error
}

func read(response *http.Response, err error) answer {
	if err != nil {
		return answer{err: err}
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, string(body), err}
}

func TestAnOverloadedServiceAnswersAllThatItAcceptedBeforeItExits(t *testing.T) {
	const requests, rounds = 40, 1_500_000 // each is work for far longer than it takes to send them all
	key, err := pbkdf2.Key(sha256.New, "secret", []byte(salt), rounds, sha256.Size)
	check(t, err)
	service, next := start(t, "-workers", "1", "-queue", "4")
	url := "http://" + next("listening").Address
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

	answers := make(chan answer, requests)
	for range requests {
		go func() {
			answers <- read(client.Post(fmt.Sprint(url, "/stretch?rounds=", rounds), "text/plain", strings.NewReader("secret")))
		}()
	}
	var served, refused uint64
	receive := func() {
		switch a := <-answers; a {
		case answer{status: http.StatusOK, body: fmt.Sprintf("%x\n", key)}:
			served++
		case answer{status: http.StatusServiceUnavailable, body: core.ErrSaturated.Error() + "\n"}:
			refused++
		default:
			t.Fatalf("got %+v", a)
		}
	}
	// The signal comes once the pool has seen every request, so that none meets a closed port.
	for seen := false; !seen; {
		if receive(); served+refused >= requests-5 {
			text := read(client.Get(url + "/metrics")).body
			seen = strings.Contains(text, fmt.Sprintf("ringpool_tasks_rejected_total{pool=\"stretch\"} %d\n", refused)) &&
				strings.Contains(text, fmt.Sprintf("ringpool_tasks_accepted_total{pool=\"stretch\"} %d\n", requests-refused))
			if !seen && served+refused == requests {
				t.Fatalf("the metrics do not show %d requests served and %d refused:\n%s", served, refused, text)
			}
		}
	}
	check(t, service.Process.Signal(syscall.SIGTERM))
	atSignal := next("draining").Pool
	for served+refused < requests {
		receive()
	}
	atExit := next("drained").Pool
	check(t, service.Wait())

	t.Logf("%d served and %d refused; %d were unfinished at the signal", served, refused, atSignal.Accepted-atSignal.Completed)
	if refused == 0 || atSignal.Completed == atSignal.Accepted {
		t.Errorf("the service was not overloaded when it was signalled: %v", atSignal)
	}
	if atExit.Accepted != served || atExit.Completed != served || atExit.Rejected != refused || atExit.State != core.Terminated {
		t.Errorf("the clients' counts are not those of %v", atExit)
	}
}

func TestBadRequestsNeverReachThePool(t *testing.T) {
	pool, err := core.New()
	check(t, err)
	defer pool.Shutdown()
	for query, body := range map[string]string{"": "", "rounds=0": "", "rounds=x": "", "rounds=5000001": "", "rounds=1": strings.Repeat("x", mostBytes+1)} {
		response := httptest.NewRecorder()
		stretch(pool)(response, httptest.NewRequest(http.MethodPost, "/stretch?"+query, strings.NewReader(body)))
		if response.Code != http.StatusBadRequest || pool.Stats().Accepted > 0 {
			t.Errorf("%q: got status %d, and %v", query, response.Code, pool.Stats())
		}
	}
}
