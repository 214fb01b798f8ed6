package report_test

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/internal/report"
	"github.com/ringpool/ringpool/internal/results"
)

// render writes a report of the given ns for each WORKLOAD/CONTENDER, and returns the page.
func render(t *testing.T, header string, figures map[string]float64) (page, dir string) {
	t.Helper()
	raw := header + "\n"
	for name, ns := range figures {
		raw += fmt.Sprintf("BenchmarkPool/%s-2 1 %v ns/op %[2]v cpu-ns/op %[2]v p50-ns %[2]v p99-ns %[2]v p99.9-ns\n", name, ns)
	}
	set, err := results.Read([]byte(raw+"PASS\n"), "raw", bench.Workloads())
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	if err := report.Write(dir, set); err != nil {
		t.Fatal(err)
	}
	return readFile(t, dir, report.PageFile), dir
}

func readFile(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func expect(t *testing.T, page string, present bool, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(page, text) != present {
			t.Errorf("%q present: got %t, in\n%s", text, !present, page)
		}
	}
}

func TestPageNamesTheCommitAndADirtyTree(t *testing.T) {
	for _, dirty := range []bool{false, true} {
		page, _ := render(t, fmt.Sprintf("commit: 0123abc\ndirty: %t", dirty), map[string]float64{"typed/ringpool": 1})
		expect(t, page, true, "\nCommit: `0123abc`\n")
		expect(t, page, dirty, "uncommitted changes")
	}
}

func TestLossesAreListedWorstFirst(t *testing.T) {
	page, _ := render(t, "", map[string]float64{
		"typed/ringpool": 20, "typed/channel": 18,
		"hooks/ringpool": 40, "hooks/channel": 10,
		"pinned/ringpool": 10, "pinned/channel": 30,
	})
	expect(t, page, true, "meets 1 of the 3", "in 2 of 3 comparisons",
		"- hooks: 0.25x channel (0.25-0.25); 40.0 against 10.0 ns/task.\n- typed: 0.90x")
	expect(t, page, false, "- pinned", "![")
}

func TestAdviceOnGoStatementsFollowsTheData(t *testing.T) {
	figures := map[string]float64{
		"size-64B/ideal": 100, "size-64B/ringpool": 200, "size-64B/goroutine": 200,
		"size-512B/ideal": 400, "size-512B/ringpool": 500, "size-512B/goroutine": 900,
		"size-4096B/ideal": 3000, "size-4096B/ringpool": 3100, "size-4096B/goroutine": 3110,
	}
	page, _ := render(t, "", figures)
	expect(t, page, true, "begins at 3000 ns", "choice in 2 of the 3 workloads", "- size-64B: ringpool is at 1.00x")

	figures["size-4096B/goroutine"] = 4000
	page, _ = render(t, "", figures)
	expect(t, page, true, "still that far ahead", "choice in 1 of the 3 workloads")
}

func TestChartsAreLinkedAndNamesStayText(t *testing.T) {
	const name = "<b>|*x*&"
	page, dir := render(t, "cpu: "+name, map[string]float64{
		"batch/ringpool": 10, "batch/" + name: 5,
		"wait-10k/ringpool": 1000, "wait-10k/" + name: 1000,
		"size-64B/ideal": 100, "size-64B/ringpool": 200, "size-512B/ideal": 400, "size-512B/ringpool": 500,
	})
	expect(t, page, false, "<b>", "*x*")
	expect(t, page, true, `| &lt;b>\|\*x\*&amp; |`)
	for file, label := range map[string]string{"throughput.svg": name, "latency.svg": name, "task-size.svg": "ringpool"} {
		expect(t, page, true, "]("+report.ChartDir+"/"+file+")")
		var svg struct {
			Text []string `xml:"g>text"`
		}
		if err := xml.Unmarshal([]byte(readFile(t, dir, report.ChartDir, file)), &svg); err != nil {
			t.Fatal(err)
		}
		expect(t, strings.Join(svg.Text, "\n"), true, label)
	}
}
