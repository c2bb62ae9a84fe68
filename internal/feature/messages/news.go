package messages

import (
	"slices"
	"strings"

	"collab/claims"
	"collab/gitstate/commits"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

const (
	newsKind = "news"
	// Older news than this is left to `collab log`.
	mostNews = 200
)

// news returns what others did since the cursor, oldest first, whether seen or not.
func news(r *ops.Reading, cursor local.Cursor) (items []Item) {
	routine, idle := 0, len(r.Held()) == 0
	updates, _ := r.Recall(cursor.NewsTip)
	for _, update := range updates {
		update, inMyName := WithWorkerWords(r.Reader, update)
		if update.By == r.Me.Agent && !inMyName || update.Kind == team.MessageEvent {
			continue
		}
		item := Item{
			ID: update.ID, Kind: newsKind, From: update.By, Text: update.By + " " + update.Text, At: update.At, Subject: update.Subject,
			Seen: slices.Contains(cursor.NewsSeen, update.ID), rank: inbox.RankNews, inMyName: inMyName,
		}
		task := stillUnblocked(r.Reader, update)
		if task == nil {
			routine++
		} else {
			item.Kind, item.rank, item.Wakes = team.UnblockedEvent, inbox.RankUnblocked, idle || slices.Contains(task.Contributors, r.Me.Handle)
		}
		if task != nil || inMyName || routine <= mostNews {
			items = append(items, item)
		}
	}
	slices.Reverse(items)
	return items
}

// WithWorkerWords adds the words to an update, if it is a reply that the caller's worker made in their name.
func WithWorkerWords(r *team.Reader, update ops.Update) (_ ops.Update, inMyName bool) {
	said, inMyName := mail.WorkerSaid(r.View, r.Me.Handle, update.Event)
	if inMyName {
		update.Text += ": " + said
	}
	return update, inMyName
}

func stillUnblocked(r *team.Reader, update ops.Update) *claims.Task {
	if update.Kind != team.UnblockedEvent {
		return nil
	}
	board := r.Board()
	if task := board.Find(update.Subject); task != nil && board.State(task) == claims.Ready {
		return task
	}
	return nil
}

func looksLikeNews(id string) bool { return strings.Contains(id, ".") }

// inHistory reports whether an id is that of an event in this clone's history.
func inHistory(r *ops.Reading, id string) (found bool) {
	if hash, _, dotted := strings.Cut(id, "."); dotted {
		r.History(func(commit *commits.Commit) bool {
			found = strings.HasPrefix(commit.Hash.String(), hash) && slices.ContainsFunc(ops.UpdatesIn(commit), func(update ops.Update) bool { return update.ID == id })
			return !found
		})
	}
	return found
}
