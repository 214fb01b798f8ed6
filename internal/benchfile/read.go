package benchfile

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchproc"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Errors that [Read] wraps.
var (
	ErrEmpty  = errors.New("no benchmark results")
	ErrFailed = errors.New("the run failed")
	ErrCutOff = errors.New("the run was cut off")
	// ErrUnfinished is the kind of ErrCutOff that Options.AllowUnfinished waives.
	ErrUnfinished = fmt.Errorf(`%w: no "PASS" or "ok" line closes it`, ErrCutOff)
)

// Options adjust [Read]. The zero value is strict and keeps every result.
type Options struct {
	// AllowUnfinished accepts results that no "PASS" or "ok" line closes, as tools other than
	// go test write them. A failure or a broken result line is still an error.
	AllowUnfinished bool
	// Filter, if not nil, selects the results and units to keep.
	Filter *benchproc.Filter
}

// Read reads benchmark output to its end. Errors begin with name and, where there is one, the line.
func Read(r io.Reader, name string, opts Options) (*File, error) {
	rd := &reader{
		opts:     opts,
		file:     &File{Name: name, byKey: map[Key]*Benchmark{}},
		packages: map[string]*stream{},
	}
	plain := rd.stream("")
	in := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	for eof := false; !eof; {
		text, err := in.ReadString('\n')
		if eof = errors.Is(err, io.EOF); err != nil && !eof {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if text == "" {
			break
		}
		rd.line++
		text = strings.TrimPrefix(text, "\ufeff") // cat leaves the marks of later files in place
		isEvent, err := rd.event(text)
		if !isEvent {
			err = plain.write(text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, rd.line, err)
		}
	}
	for _, s := range rd.streams {
		if err := s.close(); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, rd.line, err)
		}
	}
	if len(rd.file.Benchmarks) == 0 {
		return nil, fmt.Errorf("%s: %w: %s", name, ErrEmpty, rd.whyEmpty())
	}
	rd.file.Units = rd.parser.Units()
	return rd.file, nil
}

// A reader holds what the streams of one input share.
type reader struct {
	opts     Options
	file     *File
	parser   benchfmt.Reader
	line     int
	filtered bool // the filter dropped a result

	// go test -json interleaves packages, so each has its own stream. Plain text is package "".
	packages map[string]*stream
	streams  []*stream
}

func (rd *reader) stream(pkg string) *stream {
	s := rd.packages[pkg]
	if s == nil {
		s = &stream{reader: rd, pkg: pkg}
		rd.packages[pkg] = s
		rd.streams = append(rd.streams, s)
	}
	return s
}

// event handles text if it is an event of go test -json, and reports whether it was.
func (rd *reader) event(text string) (bool, error) {
	if !strings.HasPrefix(text, "{") {
		return false, nil
	}
	var e struct{ Action, Package, Test, Output string }
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		if strings.HasPrefix(text, `{"Time":`) && len(rd.streams) > 1 {
			return true, fmt.Errorf("%w, or this JSON event is damaged: %w", ErrCutOff, err)
		}
		return false, nil
	}
	// A benchmark's own JSON log has no such key, or no package and no output.
	if !strings.Contains(text, `"Action"`) || e.Package == "" && e.Output == "" {
		return false, nil
	}
	s := rd.stream(e.Package)
	switch {
	case e.Action == "output":
		return true, s.write(e.Output)
	case e.Action == "fail":
		return true, s.failed(strings.TrimSpace("FAIL " + e.Package + " " + e.Test))
	case e.Test != "":
	case e.Action == "start":
		return true, s.begin()
	case e.Action == "pass", e.Action == "skip":
		return true, s.finish()
	}
	return true, nil
}

// parse gives one result or "Unit" line to benchfmt and records what it holds.
func (rd *reader) parse(line, pkg string, m Machine) error {
	rd.parser.Reset(strings.NewReader(line), "", "pkg", pkg, "goos", m.OS, "goarch", m.Arch, "cpu", m.CPU)
	for rd.parser.Scan() {
		switch rec := rd.parser.Result().(type) {
		case *benchfmt.SyntaxError:
			return fmt.Errorf("%s: %s", rec.Msg, excerpt(line))
		case *benchfmt.Result:
			if rd.opts.Filter != nil {
				keep, err := rd.opts.Filter.Apply(rec)
				if err != nil {
					return err
				}
				if !keep {
					rd.filtered = true
					continue
				}
			}
			rd.file.add(pkg, m, rec)
		}
	}
	return rd.parser.Err()
}

func (rd *reader) whyEmpty() string {
	switch {
	case rd.line == 0:
		return "the input is empty"
	case rd.filtered:
		return "the filter matches none"
	}
	return "expected the output of go test -bench"
}

// excerpt quotes the start of a line for a message.
func excerpt(line string) string {
	return fmt.Sprintf("%.160q", strings.Join(strings.Fields(line), " "))
}
