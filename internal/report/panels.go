package report

import (
	"cmp"
	"image/color"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/internal/results"
)

// ranked titles p after t and lists t's contenders up its Y axis, the best at the top. It returns
// them in that order, from the bottom.
func ranked(p *plot.Plot, t *results.Table) []*results.Row {
	rows := slices.Clone(t.Rows)
	slices.SortStableFunc(rows, func(a, b *results.Row) int {
		return cmp.Compare(b.Summary(t.Workload.Unit).Median, a.Summary(t.Workload.Unit).Median)
	})
	var names []string
	for _, r := range rows {
		names = append(names, r.Name)
	}
	p.Title.Text = t.Title
	p.NominalY(names...)
	p.Y.Min, p.Y.Max = -0.6, float64(len(rows))-0.4
	return rows
}

// durationAxis makes a a logarithmic axis of nanoseconds, widened to whole decades.
func durationAxis(a *plot.Axis) {
	var ticks plot.ConstantTicks
	d := time.Duration(1)
	for float64(10*d) <= a.Min {
		d *= 10
	}
	for ; len(ticks) < 2 || float64(d/10) < a.Max; d *= 10 {
		ticks = append(ticks, plot.Tick{Value: float64(d), Label: d.String()})
	}
	a.Scale, a.Tick.Marker = plot.LogScale{}, ticks
	a.Min, a.Max = ticks[0].Value, ticks[len(ticks)-1].Value
}

func drawThroughput(p *plot.Plot, tables []*results.Table) error {
	p.X.Label.Text = "million tasks a second"
	for y, r := range ranked(p, tables[0]) {
		ns := r.Summary(bench.UnitTime)
		bar, err := plotter.NewBarChart(plotter.Values{1e3 / ns.Median}, 8)
		if err != nil {
			return err
		}
		bar.Horizontal, bar.XMin, bar.Color, bar.LineStyle.Width = true, float64(y), roleColors[r.Role], 0
		whisker, err := plotter.NewLine(plotter.XYs{{X: 1e3 / ns.Hi, Y: float64(y)}, {X: 1e3 / ns.Lo, Y: float64(y)}})
		if err != nil {
			return err
		}
		label, err := plotter.NewLabels(plotter.XYLabels{XYs: whisker.XYs[1:], Labels: []string{results.Number(1e3 / ns.Median)}})
		if err != nil {
			return err
		}
		label.TextStyle[0].Font, label.Offset = p.X.Tick.Label.Font, vg.Point{X: 3, Y: -3}
		p.Add(bar, whisker, label)
	}
	return nil
}

func drawLatency(p *plot.Plot, tables []*results.Table) error {
	units := []string{bench.UnitP50, bench.UnitP99, bench.UnitP999}
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.SquareGlyph{}, draw.CrossGlyph{}}
	for y, r := range ranked(p, tables[0]) {
		var xys plotter.XYs
		for _, unit := range units {
			xys = append(xys, plotter.XY{X: max(r.Summary(unit).Median, 1), Y: float64(y)})
		}
		line, points, err := plotter.NewLinePoints(xys)
		if err != nil {
			return err
		}
		line.Color = roleColors[r.Role]
		points.GlyphStyleFunc = func(i int) draw.GlyphStyle {
			return draw.GlyphStyle{Color: line.Color, Radius: 3.5, Shape: shapes[i]}
		}
		p.Add(line, points)
	}
	durationAxis(&p.X)
	return nil
}

func drawSizes(p *plot.Plot, tables []*results.Table) error {
	p.X.Label.Text, p.Y.Label.Text, p.Legend.Top = "work in one task", "time taken / ideal", true
	p.Legend.Padding = 4
	for _, series := range []struct {
		name  string
		color color.Color
	}{{bench.Goroutine, green}, {bench.BestLibrary, grey}, {bench.BestBaseline, blue}, {bench.Ringpool, orange}} {
		var xys plotter.XYs
		for _, t := range tables {
			if r := t.Find(series.name, bench.UnitTime); r != nil {
				xys = append(xys, plotter.XY{X: taskSize(t), Y: t.Find(bench.Ideal, bench.UnitTime).Speedup(r, bench.UnitTime).Median})
			}
		}
		if xys == nil {
			continue
		}
		line, points, err := plotter.NewLinePoints(xys)
		if err != nil {
			return err
		}
		line.Color, line.Width = series.color, 1.5
		points.GlyphStyle = draw.GlyphStyle{Color: series.color, Radius: 3, Shape: draw.CircleGlyph{}}
		p.Add(line, points)
		p.Legend.Add(strings.Replace(series.name, bench.Goroutine, "go statement", 1), line, points)
	}
	durationAxis(&p.X)
	p.Y.Min = min(p.Y.Min, 1)
	return nil
}
