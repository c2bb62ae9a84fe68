package formats

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"collab/claims"
	"collab/claims/tasklist"
)

// trello is the CSV export. A card's list is its state, or else its category. A card that was
// archived before it was done is cancelled.
func trello() tasklist.Schema {
	return tasklist.Schema{
		Name:    "Trello",
		Matches: func(record tasklist.Record) bool { return record.Has("cardname", "listname") },
		Fields: map[string]tasklist.Field{
			"cardid": tasklist.ID, "cardname": tasklist.Title, "carddescription": tasklist.Body, "listname": tasklist.State, "members": tasklist.Assignee,
			"labels": tasklist.Used, "archived": tasklist.Used, "duecomplete": tasklist.Done, "checklist": tasklist.Section,
		},
		OwnStates: tasklist.Always,
		Adjust: func(l *tasklist.List, e *tasklist.Entry, record tasklist.Record) bool {
			e.Category = record.Get("listname")
			for label := range strings.SplitSeq(record.Get("labels"), ",") {
				name, _, _ := strings.Cut(label, "(") // Its colour follows.
				l.Label(e, name)
			}
			if e.Status == "" && strings.EqualFold(record.Get("archived"), "true") {
				e.End(claims.Cancelled)
			}
			return true
		},
	}
}

// readTrelloBoard reads the JSON of a board, of some cards or of one, as the rows that the CSV export would have had.
func readTrelloBoard(r *reader, board *yaml.Node) bool {
	cards := slices.Concat(elements(child(board, "cards")), elements(board))
	if child(board, "idList") != nil {
		cards = []*yaml.Node{board}
	}
	if len(cards) == 0 || child(cards[0], "idList") == nil {
		return false
	}
	r.Schema = trello()
	if child(board, "cards") != nil {
		r.ignoreOthers(board, "cards", "lists", "members", "checklists", "labels")
	}
	byID, checks := map[string]*yaml.Node{}, map[string]tasklist.Record{}
	for _, kind := range []string{"lists", "members"} {
		for _, node := range elements(child(board, kind)) {
			byID[textAt(node, "id")] = node
		}
	}
	checklists := elements(child(board, "checklists"))
	for _, card := range elements(board) {
		checklists = append(checklists, elements(child(card, "checklists"))...)
	}
	for _, checklist := range checklists {
		card := textAt(checklist, "idCard")
		// Items are saved in the order of their making, not as the card shows them.
		for _, item := range slices.SortedStableFunc(slices.Values(elements(child(checklist, "checkItems"))), byPosition) {
			box := "[ ] "
			if textAt(item, "state") == "complete" {
				box = "[x] "
			}
			checks[card] = append(checks[card], tasklist.Cell{Name: "checklist", Value: box + textAt(item, "name"), Listed: true})
		}
	}
	for _, card := range cards {
		if textAt(card, "isTemplate") == "true" || textAt(card, "cardRole") == "separator" {
			r.Ignore("the template or separator %s", tasklist.Quote(textAt(card, "name")))
			continue
		}
		r.ignoreOthers(card, "id", "name", "desc", "idList", "closed", "labels", "idLabels", "idMembers", "idChecklists", "checklists", "dueComplete", "isTemplate", "cardRole")
		column := byID[textAt(card, "idList")]
		var labels []string
		for _, label := range elements(child(card, "labels")) {
			labels = append(labels, textAt(label, "name"))
		}
		record := append(tasklist.Record{
			{Name: "card id", Value: textAt(card, "id")}, {Name: "card name", Value: textAt(card, "name")},
			{Name: "card description", Value: textAt(card, "desc")}, {Name: "list name", Value: textAt(column, "name")},
			{Name: "labels", Value: strings.Join(labels, ",")}, {Name: "due complete", Value: textAt(card, "dueComplete")},
		}, checks[textAt(card, "id")]...)
		if textAt(card, "closed") == "true" || textAt(column, "closed") == "true" {
			record = append(record, tasklist.Cell{Name: "archived", Value: "true"})
		}
		for _, member := range elements(child(card, "idMembers")) {
			record = append(record, tasklist.Cell{Name: "members", Value: textAt(byID[scalar(member)], "username")})
		}
		r.Read(record, &tasklist.Entry{Item: tasklist.Item{Line: card.Line}})
	}
	return true
}

func byPosition(a, b *yaml.Node) int {
	position := func(node *yaml.Node) float64 {
		number, _ := strconv.ParseFloat(textAt(node, "pos"), 64) // Items without one stay as they are.
		return number
	}
	return cmp.Compare(position(a), position(b))
}
