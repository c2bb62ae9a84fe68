package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// pageRoom leaves space for the note on what a page leaves out.
const pageRoom = text.MaxOutput - 512

// page returns one page of a result, which is all of it if it fits. Pages have the result's
// shape, and together all of its content: a list or text goes on where the page before ended.
func page(result json.RawMessage, number int) (json.RawMessage, error) {
	p := pager{lastPage: map[string]int{}}
	p.write("", gjson.ParseBytes(result))
	pages := append(slices.Clip(p.done), p.current)
	switch {
	case number > len(pages):
		return nil, fault.New(fault.NotFound, "There is no page %d: this has %s.", number, text.Count(len(pages), "page")).WithHint("Start again without a page.")
	case len(pages) == 1:
		return result, nil
	}
	var later []string
	for field, last := range p.lastPage {
		if last > number {
			later = append(later, field)
		}
	}
	slices.Sort(later)
	note := struct {
		Number  int    `json:"number"`
		Of      int    `json:"of"`
		LeftOut string `json:"left_out,omitempty"`
	}{Number: number, Of: len(pages)}
	if len(later) > 0 {
		note.LeftOut = fmt.Sprintf("There is more of: %s. Call again with page %d.", text.List(later, 10), number+1)
	}
	return sjson.SetBytes(pages[number-1], "page", note)
}

// A pager copies JSON, and when a page is full closes what is open and opens it again on the next.
type pager struct {
	done    [][]byte
	current []byte
	open    []container
	// lastPage is where each of the result's own fields ends.
	lastPage map[string]int
}

// A container is an object or a list that is being copied. An object's start repeats its id.
type container struct{ start, end string }

func (p *pager) room() int { return pageRoom - len(p.current) - len(p.open) - len(",") }

func (p *pager) add(s string) {
	if n := len(p.current); n > 0 && p.current[n-1] != '{' && p.current[n-1] != '[' {
		p.current = append(p.current, ',')
	}
	p.current = append(p.current, s...)
}

// need starts a new page unless this one has so much room.
func (p *pager) need(room int) {
	if room <= p.room() {
		return
	}
	for _, c := range slices.Backward(p.open) {
		p.current = append(p.current, c.end...)
	}
	p.done, p.current = append(p.done, p.current), nil
	for _, c := range p.open {
		p.add(c.start)
	}
}

// write copies a value after its label, which is `"key":` or nothing.
func (p *pager) write(label string, value gjson.Result) {
	// What is smaller than keptWhole moves to the next page whole, and what is split starts with some room.
	const keptWhole, leastPart = pageRoom / 2, 1 << 10
	if size := len(label) + len(value.Raw); size <= max(p.room(), keptWhole) {
		p.need(size)
		p.add(label + value.Raw)
		return
	}
	if value.Type == gjson.String {
		for rest := value.Str; rest != ""; {
			p.need(leastPart)
			part, _ := text.Fit(rest, p.room()-len(label+`""`))
			quoted, _ := json.Marshal(part) // Any string can be encoded.
			p.add(label + string(quoted))
			rest = rest[len(part):]
			if rest != "" {
				p.need(pageRoom)
			}
		}
		return
	}
	p.need(leastPart)
	if value.IsArray() {
		p.within(container{label + "[", "]"}, func() {
			for _, element := range value.Array() {
				p.write("", element)
			}
		})
		return
	}
	p.writeObject(label, value)
}

func (p *pager) within(c container, write func()) {
	p.add(c.start)
	p.open = append(p.open, c)
	write()
	p.open, p.current = p.open[:len(p.open)-1], append(p.current, c.end...)
}

// writeObject puts the smallest fields first, so that one long field pushes no other off the page.
func (p *pager) writeObject(label string, object gjson.Result) {
	const longestID = 200
	type field struct{ key, value gjson.Result }
	var fields []field
	start := label + "{"
	for key, value := range object.ForEach {
		if key.Str == "id" && len(value.Raw) <= longestID {
			start = label + `{"id":` + value.Raw
		} else {
			fields = append(fields, field{key, value})
		}
	}
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(len(a.value.Raw), len(b.value.Raw)) })
	p.within(container{start, "}"}, func() {
		for _, f := range fields {
			p.write(f.key.Raw+":", f.value)
			if len(p.open) == 1 {
				p.lastPage[f.key.Str] = len(p.done) + 1
			}
		}
	})
}
