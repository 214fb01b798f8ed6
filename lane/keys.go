package lane

const (
	// bucketsPerKey keeps the table sparse: passing over a queue may mean fetching it from
	// another runner's cache.
	bucketsPerKey = 16
	// fewestBuckets is a power of two, as every size of the table is.
	fewestBuckets = bucketsPerKey
)

// keys is the order of a keyed lane. A key has a queue while it has a task waiting or running.
// The queues are found through a hash table that is chained through them, because most live for
// one task: a Go map would hash the key three times for that, under the runners' lock.
type keys[K comparable] struct {
	buckets []*queue[K]
	queues  int
	// ring is the sentinel of the queues that have a task waiting and none running, in turn.
	ring   queue[K]
	inRing int
	spare  *queue[K]
	spares int
}

func newKeys[K comparable]() *keys[K] {
	o := &keys[K]{buckets: make([]*queue[K], fewestBuckets)}
	o.ring.prev, o.ring.next = &o.ring, &o.ring
	return o
}

func (o *keys[K]) bucket(hash uint64) **queue[K] { return &o.buckets[hash&uint64(len(o.buckets)-1)] }

func (o *keys[K]) find(at address[K]) *queue[K] {
	q := *o.bucket(at.hash)
	for q != nil && (q.hash != at.hash || q.key != at.key) {
		q = q.chain
	}
	return q
}

func (o *keys[K]) expect(at address[K]) *queue[K] {
	q := o.find(at)
	if q == nil {
		q = o.open(at)
		o.enter(q)
	}
	return q
}

func (o *keys[K]) bypass(at address[K]) (q *queue[K], free bool) {
	if q = o.find(at); q != nil {
		return q, false
	}
	return o.open(at), true
}

// open gives a queue to a key that has none.
func (o *keys[K]) open(at address[K]) *queue[K] {
	q := o.spare
	if q == nil {
		q = new(queue[K])
	} else {
		o.spare = q.chain
		o.spares--
	}
	if o.queues++; o.queues > len(o.buckets)/bucketsPerKey {
		o.resize(2 * len(o.buckets))
	}
	bucket := o.bucket(at.hash)
	q.address, q.chain, *bucket = at, *bucket, q
	return q
}

func (o *keys[K]) resize(size int) {
	old := o.buckets
	o.buckets = make([]*queue[K], size)
	for _, q := range old {
		for q != nil {
			bucket := o.bucket(q.hash)
			*bucket, q.chain, q = q, *bucket, q.chain
		}
	}
}

// enter puts q at the back of the ring.
func (o *keys[K]) enter(q *queue[K]) {
	q.prev, q.next = o.ring.prev, &o.ring
	q.prev.next, o.ring.prev = q, q
	o.inRing++
}

// claim takes q out of the ring.
func (o *keys[K]) claim(q *queue[K]) *queue[K] {
	q.prev.next, q.next.prev = q.next, q.prev
	q.prev, q.next = nil, nil
	o.inRing--
	return q
}

func (o *keys[K]) ready() bool { return o.inRing > 0 }

func (o *keys[K]) next() *queue[K] { return o.claim(o.ring.next) }

// nextFor is next for an assistant that is waiting on own, or nil if it does better to wait.
// It spares an assistant the tasks of other keys, which may be slow, unless its own key has
// none waiting: it may then be after room in the backlog.
func (o *keys[K]) nextFor(own *queue[K]) *queue[K] {
	switch {
	case own == nil || own.size == 0:
		return o.next()
	case own.next == nil:
		return nil
	}
	return o.claim(own)
}

func (o *keys[K]) finished(q *queue[K]) {
	if q.size > 0 {
		o.enter(q)
		return
	}
	o.unchain(q)
	if o.spares < spares {
		q.address, q.line = address[K]{}, nil
		q.chain, o.spare = o.spare, q
		o.spares++
	}
	if len(o.buckets) > 4*spares && o.queues < len(o.buckets)/(4*bucketsPerKey) {
		o.resize(len(o.buckets) / 2)
	}
}

func (o *keys[K]) round() int { return o.inRing }

// withdraw keeps only the queues whose task is running, for finished to find.
func (o *keys[K]) withdraw() (queues []*queue[K]) {
	for _, q := range o.buckets {
		for ; q != nil; q = q.chain {
			if q.next == nil {
				queues = append(queues, q)
			}
		}
	}
	for o.ready() {
		q := o.next()
		o.unchain(q)
		queues = append(queues, q)
	}
	return queues
}

// unchain takes q out of the table.
func (o *keys[K]) unchain(q *queue[K]) {
	link := o.bucket(q.hash)
	for *link != q {
		link = &(*link).chain
	}
	*link = q.chain
	o.queues--
}
