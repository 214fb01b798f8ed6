package lane

import "github.com/ringpool/ringpool/internal/seam"

// Drive implements seam.Runner. It runs tasks until none can start or the worker is needed.
func (l *lane[K]) Drive(w seam.Worker) {
	l.lock(&l.out)
	l.standBy(w)
	l.lock(&l.in)
	l.called.Store(false)
	l.running++
	l.in.Unlock()
	l.round = 0

	h, playing := l.takeHand(), false
	defer func() {
		if playing { // a task has called Goexit
			l.lock(&l.out)
			l.fold(h)
		}
		if len(l.spareHands) < spares/handSize {
			l.spareHands = append(l.spareHands, h)
		}
		l.leave()
	}()
	turn := l.gauge.newTurn(l.host)
	// Interrupted is asked after refill, so no task submitted after a Pause can start.
	for (l.refill() || l.recallAll() && l.order.ready() || l.linger()) && l.running <= l.limit && !w.Interrupted() {
		if !l.deal(h, turn.left) {
			continue
		}
		l.start(h.cards[0].from)
		before := l.started
		l.out.Unlock()
		l.freed.Fire() // an assistant may be waiting for a key that was freed, or a task that was dealt

		turn.before(h.size)
		playing = true
		played := h.play(w)
		playing = false
		strode := turn.after(played)
		wanted := strode && w.Wanted()

		l.lock(&l.out)
		if l.fold(h); strode {
			l.gauge.record(&turn, played)
		}
		if crowded := l.started-before >= uint64(played); wanted || crowded && l.running > 1 && l.streaming() {
			return
		}
	}
}

func (l *lane[K]) takeHand() *hand[K] {
	last := len(l.spareHands) - 1
	if last < 0 {
		return new(hand[K])
	}
	h := l.spareHands[last]
	l.spareHands = l.spareHands[:last]
	return h
}

// start counts a task that has been taken from q, and passes on the room that it leaves and the
// search for a runner. It needs out.
func (l *lane[K]) start(q *queue[K]) {
	l.started++
	if l.waiting > 0 || l.uncalled() {
		l.lock(&l.in)
		l.serve(q)
		l.offerSlot()
		l.in.Unlock()
	}
	if !l.lazy() || l.cursor-l.wiped >= wipeEvery {
		l.wipe()
	}
}

// leave gives up a slot. It needs out, and unlocks it.
func (l *lane[K]) leave() {
	l.lock(&l.in)
	l.running--
	l.settle()
	l.unlockBoth()
}
