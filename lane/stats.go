package lane

// Stats is a reading of a lane, taken at one instant. How its tasks ended is in the pool's Stats.
type Stats struct {
	Running  int `json:"running"`  // tasks that workers have taken
	Backlog  int `json:"backlog"`  // tasks waiting to start
	Capacity int `json:"capacity"` // of the backlog
	Waiting  int `json:"waiting"`  // submitters waiting for room

	Accepted uint64 `json:"accepted"` // tasks that have entered the backlog
	Rejected uint64 `json:"rejected"` // refused for saturation or shutdown
}

func (l *lane[K]) stats() Stats {
	l.lockBoth()
	defer l.unlockBoth()
	return Stats{
		Running: l.running, Backlog: int(l.accepted - l.begun()), Capacity: l.capacity, Waiting: l.waiting,
		Accepted: l.accepted, Rejected: l.rejected,
	}
}
