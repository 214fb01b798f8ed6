package report

import (
	"bytes"
	"image/color"
	"path"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/ringpool/ringpool/bench"
	"github.com/ringpool/ringpool/internal/results"
)

// A chart is a figure of the report: a grid of panels.
type chart struct {
	Name, Caption string
	file          string
	panelHeight   vg.Length
	// panels returns the tables behind each panel.
	panels func(*results.Set) [][]*results.Table
	draw   func(*plot.Plot, []*results.Table) error
}

var charts = []chart{{
	Name: "Throughput", file: "throughput.svg", panelHeight: 220, draw: drawThroughput,
	Caption: "Higher is better. ringpool is orange, baselines are blue and other libraries are grey. Whiskers span the quartiles.",
	panels: onePerTable(func(t *results.Table) bool {
		return t.Workload.Section == "Throughput" && t.Workload.Unit == bench.UnitTime
	}),
}, {
	Name: "Latency", file: "latency.svg", panelHeight: 260, draw: drawLatency,
	Caption: "The dot is p50, the square p99 and the cross p99.9; further left is better. Latency counts from the time that a task was due to be submitted.",
	panels:  onePerTable(func(t *results.Table) bool { return t.Workload.Unit == bench.UnitP50 }),
}, {
	Name: "Cost against task size", file: "task-size.svg", panelHeight: 340, draw: drawSizes,
	Caption: "Time taken, as a multiple of the work alone divided by the cores. Where the lines meet, the choice of pool stops mattering.",
	panels: func(set *results.Set) [][]*results.Table {
		if tables := bySize(set); len(tables) > 1 {
			return [][]*results.Table{tables}
		}
		return nil
	},
}}

// Colours from Okabe and Ito's palette, which colour-blind readers can tell apart.
var (
	orange = color.RGBA{0xD5, 0x5E, 0x00, 0xFF}
	blue   = color.RGBA{0x00, 0x72, 0xB2, 0xFF}
	green  = color.RGBA{0x00, 0x9E, 0x73, 0xFF}
	grey   = color.Gray{0x90}

	roleColors = map[bench.Role]color.Color{bench.Subject: orange, bench.Baseline: blue, bench.Peer: grey, bench.Reference: green}
)

func onePerTable(keep func(*results.Table) bool) func(*results.Set) [][]*results.Table {
	return func(set *results.Set) [][]*results.Table { return slices.Collect(slices.Chunk(widest(set, keep), 1)) }
}

// Path returns the chart's file, relative to the page.
func (c chart) Path() string { return path.Join(ChartDir, c.file) }

// render returns the chart as SVG, or nil if set has no data for it.
func (c chart) render(set *results.Set) ([]byte, error) {
	panels := c.panels(set)
	if len(panels) == 0 {
		return nil, nil
	}
	cols := min(len(panels), 2)
	tiles := draw.Tiles{
		Cols: cols, Rows: (len(panels) + cols - 1) / cols,
		PadX: 20, PadY: 16, PadTop: 8, PadBottom: 8, PadLeft: 8, PadRight: 16,
	}
	svg := vgsvg.New(760, c.panelHeight*vg.Length(tiles.Rows))
	canvas := draw.New(svg)
	canvas.SetColor(color.White) // dark themes show the page through a transparent image
	canvas.Fill(canvas.Path())
	for i, tables := range panels {
		p := newPlot()
		if err := c.draw(p, tables); err != nil {
			return nil, err
		}
		p.Draw(tiles.At(canvas, i%cols, i/cols))
	}
	var out bytes.Buffer
	_, err := svg.WriteTo(&out)
	return out.Bytes(), err
}

func newPlot() *plot.Plot {
	p := plot.New()
	for _, style := range []*draw.TextStyle{
		&p.Title.TextStyle, &p.Legend.TextStyle,
		&p.X.Label.TextStyle, &p.X.Tick.Label, &p.Y.Label.TextStyle, &p.Y.Tick.Label,
	} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}
	p.Title.TextStyle.Font.Size = 12
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{0xE4}, color.Gray{0xE4}
	p.Add(grid)
	return p
}
