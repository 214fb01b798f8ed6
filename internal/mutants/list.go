package main

func pool(run string) check  { return check{"./internal/explore", "TestExplore" + run} }
func queue(run string) check { return check{"./lfqueue", "TestExplore" + run} }
func lot(run string) check   { return check{"./park", "TestExplore" + run} }

var mutants = []mutant{
	{
		"lfqueue/poll.go", "a claimed cell that is not yet filled reads as empty",
		"pace.wait()", "return nil, 0, 0, Empty",
		queue("QueueIsLinearizable/^empty"),
	},
	{
		"lfqueue/offer.go", "a claimed cell that is not yet emptied reads as full",
		"pace.wait()", "return nil, 0, 0, Full",
		queue("QueueIsLinearizable/one_cell"),
	},
	{
		"lfqueue/queue.go", "Close stores its flag without a compare-and-swap",
		"r.tail.CompareAndSwap(t, t|closed)", "r.tail.Swap(t|closed) != closed",
		queue("QueueIsLinearizable/closing"),
	},
	{
		"lfqueue/ring.go", "two producers each link a new ring",
		"r.next.CompareAndSwap(nil, ", "r.next.Store(",
		queue("QueueIsLinearizable/^growing"),
	},
	{
		"lfqueue/offer.go", "a producer waits for the one that sealed the ring",
		"q.extend(r, t, 1)", "pace.wait()",
		queue("AFrozenPeerDelays/^o$"),
	},
	{
		"park/word.go", "the stack has no version",
		"word(l) + oneVersion", "word(l)",
		lot("AStalePop"),
	},
	{
		"park/parker.go", "a failed Withdraw does not pass its search on",
		"p.lot.Wake()", "",
		lot("NoWakeUpIsLost/withdrawing"),
	},
	{
		"park/lot.go", "Wake keeps its search after popping only vacant entries",
		"owed != 0 || l.swap(w, w-oneSearcher)", "true",
		lot("NoWakeUpIsLost/withdrawing"),
	},
	{
		"core/idle.go", "a worker parks without a second look at the queue",
		"\t}\n\tp.staff()\n\tp.quieter.Fire()", "\t}\n\tp.quieter.Fire()",
		pool("SubmitAgainstParking/one_worker"),
	},
	{
		"park/lot.go", "the last searcher does not know it, and so wakes no other",
		"1))).searching()", "1))).searching() && false",
		pool("TasksThatWaitForEachOtherAllStart/one_by_one"),
	},
	{
		"core/idle.go", "a worker leaves without a second look at the queue",
		"p.staff()\n\tp.hurryLine()", "p.hurryLine()",
		pool("TaskArrivesAsTheLastWorkerLeaves/default"),
	},
	{
		"core/submit.go", "a submitter that finds nobody to wake starts nobody",
		"p.load().count() < cfg.eager || ", "",
		pool("TaskArrivesAsTheLastWorkerLeaves/default"),
	},
	{
		"core/idle.go", "workers that expire together all leave",
		"if !p.swap(c, c-1) {", "if p.ctl.Add(math.MaxUint32); false {",
		pool("SurplusExpires/core_1_of_2"),
	},
	{
		"core/lifecycle.go", "the pool ends when its queue is empty, not closed and drained",
		"p.queue.Drained() && p.life.drained", "p.queue.Len() == 0 && p.life.drained",
		pool("LateOffer"),
	},
	{
		"core/admit.go", "an idle worker that has not woken is a reason to reject",
		"case p.lot.Wake():", "case false:",
		pool("ExactlyMaxPlusCapacity/no_core"),
	},
	{
		"core/line.go", "a submitter starts to wait without a second look for room",
		"l.first == w {", "l.first == w {\nl.setMode(lineUrgent)\n} else if false {",
		pool("WaitingSubmitterAgainstATaker/short"),
	},
	{
		"core/line.go", "a cancelled submitter reports failure although it was admitted",
		"return waiting", "w.status = lfqueue.Full\nreturn waiting",
		pool("WaitingSubmitterAgainstItsCancellation/short"),
	},
	{
		"core/holds.go", "held work attaches to a pool that has shut down",
		"if !p.load().running() {\n\t\tp.unlinkAndUnlock", "if false {\n\t\tp.unlinkAndUnlock",
		pool("TimerAgainstShutdown/as_it_is_set/Shutdown$"),
	},
	{
		"core/control.go", "AwaitIdle sleeps without a second look",
		"!p.idle() && !shim.Recv2", "!shim.Recv2",
		pool("AwaitIdle/two_workers"),
	},
	{
		"core/group.go", "a group's Wait sleeps without a second look",
		"case done():", "case false:",
		pool("GroupWaits/after_an_error"),
	},
	{
		"internal/seam/await.go", "a waiter misses a future that has just settled",
		"p.done = make(chan struct{}); p.Settled()", "p.done = make(chan struct{}); false",
		pool("SettleAgainstCancel/a_task_that_returns"),
	},
	{
		"internal/seam/scope.go", "a context that is made as it is cancelled never ends",
		"cause := s.ownCause(); cause != nil", "cause := s.ownCause(); false",
		pool("SettleAgainstCancel/a_task_that_waits"),
	},
	{
		"internal/seam/help.go", "one permit admits two helpers at once",
		"owner|free, owner|inUse", "owner|free, owner|free",
		pool("HelpingWaiter/against_another"),
	},
}
