package compare

import (
	"bytes"
	"encoding/json"

	"github.com/ringpool/ringpool/internal/benchfile"
)

// jsonFloat is a number that is null when JSON cannot express it.
type jsonFloat float64

func (f jsonFloat) MarshalJSON() ([]byte, error) {
	if !finite(float64(f)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

type jsonSide struct {
	Median jsonFloat `json:"median"`
	Low    jsonFloat `json:"low"`
	High   jsonFloat `json:"high"`
	N      int       `json:"n"`
}

type jsonRow struct {
	benchfile.Key
	Unit   string    `json:"unit"`
	Old    jsonSide  `json:"old"`
	New    jsonSide  `json:"new"`
	Change jsonFloat `json:"change_percent"`
	P      jsonFloat `json:"p"`
	Status Status    `json:"status"`
	Gated  bool      `json:"gated"`
	Rerun  bool      `json:"rerun"`
}

func (r *Report) writeJSON(buf *bytes.Buffer) error {
	side := func(s Side) jsonSide { return jsonSide{jsonFloat(s.Center), jsonFloat(s.Lo), jsonFloat(s.Hi), s.N} }
	var rows []jsonRow
	for _, row := range r.Rows {
		rows = append(rows, jsonRow{
			row.Key, row.Unit, side(row.Old), side(row.New),
			jsonFloat(row.Change), jsonFloat(row.P), row.Status, row.Gated, row.Rerun,
		})
	}
	word, sentence := r.verdict()
	enc := json.NewEncoder(buf)
	enc.SetIndent("", "  ")
	return enc.Encode(struct {
		Verdict   string    `json:"verdict"`
		Reason    string    `json:"reason"`
		Old       string    `json:"old"`
		New       string    `json:"new"`
		Threshold float64   `json:"threshold_percent"`
		Alpha     float64   `json:"alpha"`
		Tests     int       `json:"tests"`
		Warnings  []string  `json:"warnings"`
		Missing   []Absence `json:"vanished"`
		Added     []Absence `json:"added"`
		Rows      []jsonRow `json:"rows"`
	}{
		word, sentence, r.Old, r.New, r.Options.Threshold, r.Options.Alpha, r.Tests,
		append([]string{}, r.Warnings...), append([]Absence{}, r.Missing...), append([]Absence{}, r.Added...), rows,
	})
}
