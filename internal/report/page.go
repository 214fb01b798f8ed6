// Package report renders benchmark results as RESULTS.md and its charts. Every statement that it
// makes about speed is derived from the results.
package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/ringpool/ringpool/internal/results"
)

// What a report consists of, relative to its directory.
const (
	PageFile = "RESULTS.md"
	RawFile  = "RESULTS.txt" // the measurements, in Go's benchmark format
	ChartDir = "docs/charts"
)

//go:embed page.md.tmpl
var pageText string

var pageTemplate = template.Must(template.New(PageFile).Option("missingkey=zero").Funcs(template.FuncMap{
	"text":   escaper.Replace,
	"table":  table,
	"ratio":  results.Ratio,
	"number": results.Number,
	"label":  results.Label,
	"fields": strings.Fields,
}).Parse(pageText))

// escaper keeps what came from the results file from being read as Markdown or HTML.
var escaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "|", `\|`, "~", `\~`, "<", "&lt;", "&", "&amp;")

// Write writes the page and its charts under dir. It leaves out a chart that set has no data for.
func Write(dir string, set *results.Set) error {
	data := findings(set)
	if err := os.MkdirAll(filepath.Join(dir, ChartDir), 0o777); err != nil {
		return err
	}
	for _, c := range charts {
		svg, err := c.render(set)
		if err != nil {
			return fmt.Errorf("drawing %s: %w", c.Name, err)
		}
		if svg == nil {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, c.Path()), svg, 0o666); err != nil {
			return err
		}
		data.Charts = append(data.Charts, c)
	}
	var page bytes.Buffer
	if err := pageTemplate.Execute(&page, data); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, PageFile), page.Bytes(), 0o666)
}

// table formats cells, headings first, with the figures aligned right.
func table(cells [][]string) string {
	var out strings.Builder
	for i, row := range cells {
		for _, cell := range row {
			fmt.Fprintf(&out, "| %s ", escaper.Replace(cell))
		}
		out.WriteString("|\n")
		if i == 0 {
			fmt.Fprintf(&out, "|---%s|\n", strings.Repeat("|--:", len(row)-1))
		}
	}
	return out.String()
}
