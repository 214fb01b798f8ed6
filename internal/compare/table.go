package compare

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/perf/benchunit"
)

var writers = map[string]func(*Report, *bytes.Buffer) error{
	"text":     (*Report).writeText,
	"markdown": (*Report).writeMarkdown,
	"json":     (*Report).writeJSON,
}

// Conclude prints the report in the format of its options, and returns [Report.Err].
func (r *Report) Conclude(w io.Writer) error {
	var buf bytes.Buffer
	if err := writers[r.Options.Format](r, &buf); err != nil {
		return err
	}
	if _, err := buf.WriteTo(w); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return r.Err()
}

var columns = []string{"benchmark", "unit", "old", "new", "change", "p", "n", "result"}

func (r *Report) writeText(buf *bytes.Buffer) error {
	tw := tabwriter.NewWriter(buf, 0, 0, 2, ' ', 0)
	fmt.Fprintf(tw, "old: %s\nnew: %s\n", printable(r.Old), printable(r.New))
	for i, row := range r.Rows {
		if i == 0 || row.Package != r.Rows[i-1].Package {
			fmt.Fprintln(tw)
			if row.Package != "" {
				fmt.Fprintln(tw, "pkg:", printable(row.Package))
			}
			fmt.Fprintln(tw, strings.Join(columns, "\t"))
		}
		fmt.Fprintln(tw, strings.Join(row.cells(printable), "\t"))
	}
	fmt.Fprintln(tw)
	for _, note := range r.notes(printable, printable) {
		fmt.Fprintln(tw, note)
	}
	word, sentence := r.verdict()
	fmt.Fprintf(tw, "%s: %s\n", strings.ToUpper(word), printable(sentence))
	return tw.Flush()
}

func (r *Report) writeMarkdown(buf *bytes.Buffer) error {
	word, sentence := r.verdict()
	fmt.Fprintf(buf, "**%s**: %s\n\nOld: %s. New: %s.\n", strings.ToUpper(word), prose(sentence), code(r.Old), code(r.New))
	for i, note := range r.notes(code, prose) {
		if i == 0 {
			fmt.Fprintln(buf)
		}
		fmt.Fprintln(buf, "-", note)
	}
	for i, row := range r.Rows {
		if i == 0 || row.Package != r.Rows[i-1].Package {
			if row.Package != "" {
				fmt.Fprintf(buf, "\n### %s\n", code(row.Package))
			}
			fmt.Fprintf(buf, "\n| %s |\n|---|---|--:|--:|--:|--:|--:|---|\n", strings.Join(columns, " | "))
		}
		fmt.Fprintf(buf, "| %s |\n", strings.Join(row.cells(code), " | "))
	}
	return nil
}

// notes returns the lines that accompany the table, with the input's words quoted for the format.
func (r *Report) notes(name, sentence func(string) string) []string {
	var out []string
	for _, w := range r.Warnings {
		out = append(out, "warning: "+sentence(w))
	}
	for _, a := range r.Missing {
		out = append(out, "vanished: "+name(a.String()))
	}
	for _, a := range r.Added {
		out = append(out, "added: "+name(a.String()))
	}
	return out
}

func (r Row) cells(quote func(string) string) []string {
	n := fmt.Sprint(r.Old.N)
	if r.New.N != r.Old.N {
		n += fmt.Sprint("+", r.New.N)
	}
	result := string(r.Status)
	if !r.Gated {
		result += " (not gated)"
	} else if r.Status == Worse {
		result = "WORSE"
	}
	if r.Rerun {
		result += " (rerun)"
	}
	if r.Status == Invalid {
		return []string{quote(r.Name), quote(r.Unit), "?", "?", "?", "?", n, result}
	}
	p := fmt.Sprintf("%.2g", r.P)
	if r.Exact {
		p = "exact"
	}
	scale := benchunit.CommonScale([]float64{r.Old.Center, r.New.Center}, benchunit.ClassOf(r.Unit))
	side := func(s Side) string { return scale.Format(s.Center) + " ±" + s.PctRangeString() }
	return []string{quote(r.Name), quote(r.Unit), side(r.Old), side(r.New), r.changeText(), p, n, result}
}

func (r Row) changeText() string {
	switch {
	case math.IsInf(r.Change, +1):
		return "up from 0"
	case math.IsInf(r.Change, -1):
		return "down from 0"
	}
	return fmt.Sprintf("%+.2f%%", r.Change)
}

// printable replaces control characters, which could move a terminal's cursor or end a row.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// markup matches what Markdown, or GitHub's mentions, emoji and bare links, would act on.
var markup = regexp.MustCompile("[\\\\`*_~$|&<>\\[\\]@#]|:[^ ]|www\\.")

// prose makes s plain text in Markdown. Character references, unlike backslashes, mean the same
// inside and outside a table.
func prose(s string) string {
	return markup.ReplaceAllStringFunc(printable(s), func(m string) (out string) {
		for _, r := range m {
			out += fmt.Sprintf("&#%d;", r)
		}
		return out
	})
}

// code sets s as code in Markdown, where nothing becomes a link or a mention.
func code(s string) string {
	if strings.ContainsAny(s, "`|<") {
		return "<code>" + prose(s) + "</code>"
	}
	return "`" + printable(s) + "`"
}
