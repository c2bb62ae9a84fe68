package view

import (
	"cmp"
	"slices"

	"collab/claims"
	"collab/internal/domain/landings"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/state/team"
)

// Review is a task whose commits wait to be merged.
type Review struct {
	Task   string `json:"task"`
	Title  string `json:"title"`
	By     string `json:"by"`
	Branch string `json:"branch"`
	Link   string `json:"link,omitempty"`
}

// Reviews lists the first tasks in review, or all if the limit is zero.
func Reviews(r *team.Reader, limit int) []Review {
	reviews := []Review{}
	for _, landing := range landings.Open(r.View, "") {
		if task := r.Board().Find(landing.Task); landing.Stage == landings.InReview && task != nil && task.Status == claims.Review {
			reviews = append(reviews, Review{
				Task: task.ID, Title: string(task.Title), By: task.FinishedBy, Branch: cmp.Or(task.Branch, landings.Branch(task.ID)), Link: landings.LinkIn([]string{landing.Link}),
			})
		}
	}
	slices.SortFunc(reviews, func(a, b Review) int { return claims.CompareIDs(a.Task, b.Task) })
	return list.First(reviews, cmp.Or(limit, len(reviews)))
}

// SayReviews prints a row for each.
func SayReviews(p *words.Printer, reviews []Review) {
	if len(reviews) > 0 {
		p.Heading("In review")
	}
	for _, review := range reviews {
		p.Line("  %s  %s  %s  %s", review.Task, words.Short(review.By), words.Short(review.Title), text.Line(cmp.Or(review.Link, review.Branch), 500))
	}
}
