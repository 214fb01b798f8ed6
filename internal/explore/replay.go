//go:build explore

package explore

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
)

// A Schedule is those of an execution's decisions that depart from the usual one.
type Schedule []decision

type decision struct{ step, id int }

// String returns a form that [ParseSchedule] reads.
func (s Schedule) String() string {
	parts := make([]string, len(s))
	for i, d := range s {
		parts[i] = fmt.Sprintf("%d:%d", d.step, d.id)
	}
	return strings.Join(parts, ",")
}

// ParseSchedule reads a list of step:goroutine pairs, such as 1:0,14:2.
func ParseSchedule(text string) (s Schedule, err error) {
	for part := range strings.SplitSeq(text, ",") {
		var d decision
		if _, err := fmt.Sscanf(part+"\n", "%d:%d\n", &d.step, &d.id); err != nil {
			return nil, fmt.Errorf("schedule entry %q is not step:goroutine: %w", part, err)
		}
		s = append(s, d)
	}
	return s, nil
}

// Replay runs the script under one schedule. It returns a listing of the steps, and the failure
// if there was one.
func Replay(script func(), s Schedule) (listing string, err error) {
	defer endCoroutines()
	tr := &trace{pending: map[*thread]string{}}
	e := execute(script, &replayer{s}, tr)
	return tr.list(e), e.failure
}

type replayer struct{ rest Schedule }

func (r *replayer) observe(*access) {}

func (r *replayer) decide(e *Execution) int {
	if len(r.rest) == 0 || r.rest[0].step > e.steps {
		return e.usual()
	}
	d := r.rest[0]
	r.rest = r.rest[1:]
	if d.step < e.steps || !slices.ContainsFunc(e.options(nil), func(o option) bool { return o.id == d.id }) {
		e.failure = fmt.Errorf("the schedule does not fit this script and code: %d cannot take step %d", d.id, d.step)
		return stuck
	}
	return d.id
}

// A trace notes where in the source each explored step was, with a star if it wrote.
// Its methods do nothing on a nil trace.
type trace struct {
	pending map[*thread]string
	turns   []turn
}

// A turn is a run of steps by one thread.
type turn struct {
	first  int
	by     int
	places []string
}

// A listing shows the first turns, and the start and end of a long one.
const listedTurns, listedSteps = 40, 120

// expect notes the caller's place as that of t's next step.
func (tr *trace) expect(t *thread) {
	if tr != nil {
		tr.pending[t] = caller()
	}
}

func caller() string {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
	for {
		frame, more := frames.Next()
		_, name := path.Split(frame.Function)
		if !more || !strings.HasPrefix(name, "explore.") && !strings.HasPrefix(name, "shim.") {
			return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
		}
	}
}

func (tr *trace) take(step int, t *thread) {
	if tr == nil {
		return
	}
	if n := len(tr.turns); n == 0 || tr.turns[n-1].by != t.id {
		tr.turns = append(tr.turns, turn{first: step, by: t.id})
	}
	place := tr.pending[t]
	if t.co == nil {
		place = "(started by " + place + ")"
	}
	last := &tr.turns[len(tr.turns)-1]
	last.places = append(last.places, place)
}

func (tr *trace) wrote() {
	if tr != nil {
		places := tr.turns[len(tr.turns)-1].places
		places[len(places)-1] += "*"
	}
}

func (tr *trace) list(e *Execution) string {
	var b strings.Builder
	for i, t := range tr.turns {
		if i >= listedTurns {
			fmt.Fprintf(&b, "and %d more turns\n", len(tr.turns)-i)
			break
		}
		if n := len(t.places); n > listedSteps {
			t.places = slices.Replace(t.places, listedSteps/2, n-listedSteps/2, "...")
		}
		fmt.Fprintf(&b, "step %d, goroutine %d: %s\n", t.first, t.by, strings.Join(t.places, " "))
	}
	for _, t := range e.threads {
		fmt.Fprintf(&b, "goroutine %d is %s at %s\n", t.id, waitNames[t.next.kind], tr.pending[t])
	}
	return b.String()
}
