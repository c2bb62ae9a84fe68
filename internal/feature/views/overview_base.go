package views

import (
	"collab/internal/domain/landings"
	"collab/internal/domain/overview"
	"collab/internal/domain/queue"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

func (b builder) bases() []overview.Base {
	return list.Map(list.First(queue.Bases(b.View), b.rows), func(base queue.Base) overview.Base {
		shown := overview.Base{Branch: oneLine(base.Branch)}
		switch fix := b.FixTask(base); {
		case fix != nil:
			shown.Health, shown.Text, shown.Fix = overview.Red, "fails verify", fix.ID
		case base.Failing != "":
			shown.Health, shown.Text = overview.Doubtful, "has failed verify on "+text.Count(len(base.FailedOn), "machine")
		case base.Good.Commit != "" && base.Good.Tree == base.Tip.Tree:
			shown.Health, shown.Text = overview.Green, "is green at "+landings.Short(base.Good.Commit)
		default:
			shown.Health, shown.Text = overview.Unverified, "has commits that were not verified"
		}
		return shown
	})
}
