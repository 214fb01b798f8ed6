package bench

import (
	"runtime"
	"sync"
)

// A channelPool is a buffered channel and the goroutines that range over it.
type channelPool[T any] struct {
	queue   chan T
	workers sync.WaitGroup
}

// newChannelPool starts s.Workers goroutines, each of which calls work.
func newChannelPool[T any](s Shape, work func(queue <-chan T)) *channelPool[T] {
	p := &channelPool[T]{queue: make(chan T, s.Queue)}
	for range s.Workers {
		p.workers.Go(func() { work(p.queue) })
	}
	return p
}

func (p *channelPool[T]) send(task T) error {
	p.queue <- task
	return nil
}

func (p *channelPool[T]) close() error {
	close(p.queue)
	p.workers.Wait()
	return nil
}

func runAll(queue <-chan func()) {
	for task := range queue {
		task()
	}
}

// hook is a variable so that the baseline calls it as a pool must: without inlining.
var hook = func(func()) {}

func channelLibrary() Library {
	return Library{Name: channel, Bounds: BoundsBacklog, Entries: map[Entry]Opener{
		Execute: channelOf(runAll),
		Pinned: channelOf(func(queue <-chan func()) {
			runtime.LockOSThread()
			runAll(queue)
		}),
		Hooked: channelOf(func(queue <-chan func()) {
			for task := range queue {
				hook(task)
				task()
				hook(task)
			}
		}),
		Abort:      channelWhenFull(func(chan func(), func()) {}),
		CallerRuns: channelWhenFull(func(_ chan func(), task func()) { task() }),
		DropOldest: channelWhenFull(replaceOldest),
		Typed:      channelOfInts,
		Queue:      channelOfInts,
		Futures:    channelFutures,
		Stream:     channelStream,
		Limit:      channelLimit,
		Keyed:      channelPerShard,
		Priority:   channelPerLevel,
	}}
}

func channelOf(work func(<-chan func())) Opener {
	return func(s Shape, t *Tasks) (Pool, error) {
		p := newChannelPool(s, work)
		return Pool{Submit: Each(t.Funcs(), p.send), Close: p.close}, nil
	}
}

func channelWhenFull(full func(queue chan func(), task func())) Opener {
	return func(s Shape, t *Tasks) (Pool, error) {
		p := newChannelPool(s, runAll)
		return Pool{Close: p.close, Submit: Each(t.Funcs(), func(task func()) error {
			select {
			case p.queue <- task:
			default:
				full(p.queue, task)
			}
			return nil
		})}, nil
	}
}

func replaceOldest(queue chan func(), task func()) {
	for {
		select {
		case <-queue:
		default:
		}
		select {
		case queue <- task:
			return
		default:
		}
	}
}

func channelOfInts(s Shape, t *Tasks) (Pool, error) {
	p := newChannelPool(s, func(queue <-chan int) {
		for i := range queue {
			t.Run(i)
		}
	})
	return Pool{Submit: Each(t.Indices(), p.send), Close: p.close}, nil
}

// A request is a task and the channel that is its future.
type request struct {
	task   int
	result chan int
}

func newRequestPool(s Shape, t *Tasks) (p *channelPool[request], start func(int) (chan int, error)) {
	p = newChannelPool(s, func(queue <-chan request) {
		for r := range queue {
			t.Run(r.task)
			r.result <- r.task
		}
	})
	return p, func(i int) (chan int, error) {
		result := make(chan int, 1)
		return result, p.send(request{i, result})
	}
}

func channelFutures(s Shape, t *Tasks) (Pool, error) {
	p, start := newRequestPool(s, t)
	get := func(result chan int) error { <-result; return nil }
	return Pool{Submit: Gather(t.Indices(), start, get), Close: p.close, Waits: true}, nil
}

// channelStream keeps a ring of the futures in its window.
func channelStream(s Shape, t *Tasks) (Pool, error) {
	p, start := newRequestPool(s, t)
	return Pool{Close: p.close, Waits: true, Submit: func(lo, hi int) (err error) {
		window := make([]chan int, s.Queue)
		for i := lo; i < hi+len(window) && err == nil; i++ {
			slot := &window[i%len(window)]
			if i-len(window) >= lo {
				<-*slot
			}
			if i < hi {
				*slot, err = start(i)
			}
		}
		return err
	}}, nil
}

// channelLimit takes a semaphore's token before it submits, so that waiting tasks hold no worker.
func channelLimit(s Shape, t *Tasks) (Pool, error) {
	p := newChannelPool(s, runAll)
	tokens := make(chan struct{}, s.Limit)
	tasks := Wrap(t, func(i int) func() { return func() { t.Run(i); <-tokens } })
	return Pool{Close: p.close, Submit: Each(tasks, func(task func()) error {
		tokens <- struct{}{}
		return p.send(task)
	})}, nil
}

// channelPerShard hashes keys onto channels that have one worker each.
func channelPerShard(s Shape, t *Tasks) (Pool, error) {
	funcs := t.Funcs()
	shards := make([]*channelPool[func()], s.Workers)
	for i := range shards {
		shards[i] = newChannelPool(Shape{Workers: 1, Queue: s.Queue}, runAll)
	}
	return Pool{
		Submit: Each(t.Indices(), func(i int) error { return shards[s.Key(i)%len(shards)].send(funcs[i]) }),
		Close:  func() error { return Each(shards, (*channelPool[func()]).close)(0, len(shards)) },
	}, nil
}

// channelPerLevel has workers look at three channels in order before they wait on all of them.
// Unlike a priority lane, it lets the lowest level starve.
func channelPerLevel(s Shape, t *Tasks) (Pool, error) {
	funcs := t.Funcs()
	var levels [priorities]chan func()
	for i := range levels {
		levels[i] = make(chan func(), s.Queue)
	}
	next := func() (task func()) {
		for _, level := range levels {
			select {
			case task = <-level:
				if task != nil {
					return task
				}
			default:
			}
		}
		select {
		case task = <-levels[0]:
		case task = <-levels[1]:
		case task = <-levels[2]:
		}
		return task
	}
	var workers sync.WaitGroup
	for range s.Workers {
		workers.Go(func() {
			for task := next(); task != nil; task = next() {
				task()
			}
			for _, level := range levels { // one level has closed: the others may still hold tasks
				runAll(level)
			}
		})
	}
	return Pool{
		Submit: Each(t.Indices(), func(i int) error { levels[s.Key(i)] <- funcs[i]; return nil }),
		Close: Closer(func() {
			for _, level := range levels {
				close(level)
			}
			workers.Wait()
		}),
	}, nil
}
