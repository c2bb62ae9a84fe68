package hooks

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"collab/internal/feature/views"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/view"
)

// StatusLine prints the line under the client's prompt. Outside a session it prints nothing.
func StatusLine(ctx context.Context, in io.Reader, out io.Writer, connect Connect) {
	var event Event
	_ = json.NewDecoder(io.LimitReader(in, maxEvent)).Decode(&event) // Without it, the working directory will do.
	client, err := connect(ctx, event.Dir)
	if err != nil || !client.Service.Joined() {
		return
	}
	client.Caller.Background = true
	if brief := ask(ctx, client.Cached(), views.Briefing, ops.None{}); brief.Agent != "" {
		_, _ = fmt.Fprintln(out, text.Line(statusLine(brief), 120))
	}
}

func statusLine(brief views.BriefingResult) string {
	parts := []string{"collab " + brief.Agent}
	held := list.Map(brief.Claims, func(claim view.Claim) string { return claim.Task })
	if len(held) == 1 {
		held[0] += " " + text.Line(brief.Claims[0].Title, 32)
	}
	if len(held) > 0 {
		parts = append(parts, text.List(held, 3))
	}
	if brief.Unread > 0 {
		parts = append(parts, fmt.Sprintf("%d unread", brief.Unread))
	}
	parts = append(parts, fmt.Sprintf("%d ready", brief.Ready))
	if brief.Freeze != nil {
		parts = append(parts, "frozen")
	}
	if brief.Stale {
		parts = append(parts, strings.ToLower(brief.StaleReason.Label()))
	}
	return strings.Join(parts, " · ")
}
