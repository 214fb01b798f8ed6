package benchfile

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	benchName = `Benchmark(?:[^\p{Ll}\s]\S*)?`
	number    = `[-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|NaN|Inf)`
	measures  = number + `\s+\S+(?:\s+` + number + `\s+\S+)*`
)

var (
	wholeResult = regexp.MustCompile(`^` + benchName + `\s+\d+\s+` + measures + `$`)
	// The testing package prints a padded name and a tab, runs the benchmark, then prints the
	// figures. Whatever the benchmark prints lands before the name or between the two halves.
	firstHalf  = regexp.MustCompile(`(` + benchName + `) *\t`)
	secondHalf = regexp.MustCompile(`\d+\t *` + measures + `$`)
	// noMeasures is the result of a benchmark that suppressed ns/op and reported nothing else.
	noMeasures = regexp.MustCompile(`^` + benchName + ` *\t *\d+$`)
	damaged    = regexp.MustCompile(`^` + benchName + `\s+\d.*/op\b`)

	unitLine   = regexp.MustCompile(`^Unit\s+\S+(?:\s+[^\s=]+=\S+)+$`)
	headerLine = regexp.MustCompile(`^(goos|goarch|pkg|cpu):\s+(.*)$`)
	passLine   = regexp.MustCompile(`^(?:PASS$|ok\s+\S+\s+(?:[\d.]+s|\(cached\)))`)
	failLine   = regexp.MustCompile(`^FAIL(?:$|\s+\S+(?:$|\s+(?:[\d.]+s|\[.* failed\])))`)
	crashLine  = regexp.MustCompile(`^(?:panic: |fatal error: |exit status \d|signal: )`)
)

// A stream follows the text that a series of test binaries printed.
type stream struct {
	*reader
	partial strings.Builder // text after the last newline

	pkg     string
	machine Machine

	running bool   // a run has begun, and no closing line has followed
	results bool   // there were results since the last closing line
	crash   string // a line that tells of a crash; only a log line if the run goes on to pass
	waiting string // the name of a benchmark whose figures have not come yet
	since   int    // the line that named it
}

// write takes any piece of the text: go test -json splits lines across events.
func (s *stream) write(text string) error {
	for piece := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		s.partial.WriteString(piece)
		if strings.HasSuffix(piece, "\n") {
			line := s.partial.String()
			s.partial.Reset()
			if err := s.take(line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *stream) take(raw string) error {
	line := strings.TrimRight(raw, " \t\n")
	switch {
	case wholeResult.MatchString(line):
		if s.waiting != "" {
			return s.halfLine()
		}
		return s.result(line)
	case failLine.MatchString(line), strings.Contains(line, "--- FAIL: "):
		return s.failed(line)
	case passLine.MatchString(line):
		return s.finish()
	case unitLine.MatchString(line):
		return s.parse(line, s.pkg, s.machine)
	case noMeasures.MatchString(line):
		return nil
	}
	if m := headerLine.FindStringSubmatch(line); m != nil {
		return s.header(m[1], m[2])
	}
	// Text may precede a name only inside a run, and not on the indented lines of b.Log.
	if m := firstHalf.FindStringSubmatchIndex(raw); m != nil && (m[0] == 0 || s.running && raw[0] != ' ') {
		if s.waiting != "" {
			return s.halfLine()
		}
		s.waiting, s.since = raw[m[2]:m[3]], s.line
		line = strings.TrimSpace(raw[m[1]:])
	}
	if s.waiting != "" {
		if figures := secondHalf.FindString(line); figures != "" {
			name := s.waiting
			s.waiting = ""
			// The iteration count may have run into the benchmark's own text, and is not used.
			_, figures, _ = strings.Cut(figures, "\t")
			return s.result(name + " 1 " + figures)
		}
	} else if damaged.MatchString(line) {
		return fmt.Errorf("not a valid result line: %s", excerpt(line))
	}
	if s.crash == "" && crashLine.MatchString(line) {
		s.crash = line
	}
	return nil
}

func (s *stream) result(line string) error {
	s.results = true
	return s.parse(line, s.pkg, s.machine)
}

func (s *stream) header(key, value string) error {
	if key == "goos" || key == "goarch" {
		if err := s.begin(); err != nil {
			return err
		}
	} else if s.running && (s.results || s.waiting != "") && !s.opts.AllowUnfinished {
		return nil // a log line: go test prints its header before the first result
	}
	switch key {
	case "goos":
		s.machine.OS = value
	case "goarch":
		s.machine.Arch = value
	case "cpu":
		s.machine.CPU = value
	case "pkg":
		s.pkg = value
	}
	return nil
}

// begin notes the start of a run. The one before it must have ended.
func (s *stream) begin() error {
	if s.results || s.waiting != "" {
		if err := s.unclosed(); err != nil {
			return err
		}
	}
	s.running, s.results = true, false
	return nil
}

// finish notes a closing line.
func (s *stream) finish() error {
	if s.waiting != "" {
		return s.halfLine()
	}
	s.running, s.results, s.crash = false, false, ""
	return nil
}

// close handles the end of the input.
func (s *stream) close() error {
	last := s.partial.String()
	if err := s.take(last); err != nil {
		return err
	}
	if err := s.unclosed(); err != nil {
		return err
	}
	if s.results && strings.HasPrefix(last, "Benchmark") && !s.likeEarlierSamples(last) {
		return fmt.Errorf("%w in the middle of a line: %s", ErrCutOff, excerpt(last))
	}
	return nil
}

// likeEarlierSamples reports whether a final line with no newline, already taken, held the same
// units as the benchmark's other lines. If so an editor dropped the newline, and nothing was cut.
func (s *stream) likeEarlierSamples(line string) bool {
	if !wholeResult.MatchString(strings.TrimSpace(line)) {
		return false
	}
	b := s.file.Find(Key{s.pkg, strings.TrimPrefix(strings.Fields(line)[0], "Benchmark")})
	if b == nil {
		return true // the filter dropped it
	}
	for _, samples := range b.Samples {
		if len(samples) != len(b.Samples[b.Units[0]]) {
			return false
		}
	}
	return true
}

// unclosed judges the text since the last closing line, given that no other will come.
func (s *stream) unclosed() error {
	switch {
	case s.crash != "":
		return s.failed(s.crash)
	case s.waiting != "":
		return s.halfLine()
	case s.opts.AllowUnfinished:
	case s.running && s.pkg != "":
		return fmt.Errorf("package %s: %w", s.pkg, ErrUnfinished)
	case s.running:
		return ErrUnfinished
	case s.results:
		s.file.Bare = true
	}
	return nil
}

func (s *stream) failed(line string) error {
	if s.crash != "" && !strings.Contains(line, "--- FAIL: ") {
		line = s.crash
	}
	return fmt.Errorf("%w: %s", ErrFailed, excerpt(line))
}

func (s *stream) halfLine() error {
	return fmt.Errorf("%w: %s on line %d has no readable result", ErrCutOff, excerpt(s.waiting), s.since)
}
