//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"collab/internal/feature/messages"
	"collab/internal/leaf/text"
	"collab/internal/testkit/testhost"
)

func TestInboxAndSyncAreBoundedAndLoseNothing(t *testing.T) {
	t.Parallel()
	team := testhost.NewPathTeam(t)
	ana, ben := direct(team, "ana"), direct(team, "ben")
	ana.Collab("start")
	ben.Collab("join")
	ben.Collab("sync")
	// Line breaks and controls grow when they are printed.
	sent := []string{strings.Repeat("a ", 5000), strings.Repeat("b ", 5000), strings.Repeat("c ", 5000), "d" + strings.Repeat("\n\x01<", 20_000), "e"}
	for _, message := range sent {
		ana.Stdin(message).Collab("send", "ben", "-")
	}
	for _, command := range []string{"inbox", "sync"} {
		var items []messages.Item
		for more := true; more; {
			args, peek := []string{"sync"}, []string{"wait", "--peek"}
			if command == "inbox" {
				args = []string{"inbox", "--skip", fmt.Sprint(len(items))}
				peek = args
			}
			inWords, inJSON := ben.Collab(peek...), ben.Collab(append(peek, "--json")...)
			var part messages.ItemsResult
			ben.JSON(&part, args...)
			items, more = append(items, part.Items...), part.More > 0
			if size := max(len(inWords), len(inJSON)); size > text.MaxOutput || len(part.Items) == 0 {
				t.Fatalf("%s printed %d bytes, with %d items", command, size, len(part.Items))
			}
			if more != strings.Contains(inWords, fmt.Sprintf("%d more: run `collab %s", part.More, command)) || !strings.Contains(inWords, part.Items[0].LeftOut) {
				t.Errorf("%s does not say what it left out", command)
			}
		}
		if !slices.EqualFunc(items, sent, func(item messages.Item, message string) bool {
			return item.Text == message || item.ID == "M4" && strings.HasPrefix(message, item.Text) && strings.Contains(item.LeftOut, "collab thread M4")
		}) {
			t.Errorf("%s gave %.20v", command, items)
		}
	}

	ana.Collab("task", "add", "One")
	var news messages.ItemsResult
	ben.JSON(&news, "sync")
	ben.Collab("ack", news.Items[0].ID)
	var acked messages.AckResult
	ben.JSON(&acked, "ack", "--all")
	if len(acked.Acked) != len(sent) {
		t.Errorf("ack --all took %q", acked.Acked)
	}
}
