package landing

import (
	"cmp"
	"context"
	"slices"

	"collab/claims"
	"collab/gitstate/transport"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
)

// codeFor is the code as the state describes it for a task, which may be empty: its base, what of
// it has been merged, and where its commits are, and those of some other tasks.
func (ws *workspace) codeFor(r *team.Reader, id string, others ...string) codebase.Code {
	code, board := ws.code.Onto(r.BaseOf(id)), r.Board()
	code.Places, code.Merged = map[string]codebase.Place{}, nil
	for _, name := range append([]string{id}, others...) {
		task := board.Find(name)
		if task == nil {
			continue
		}
		code.Merged = append(code.Merged, task.Merged...)
		if task.Branch != "" || task.Fork != "" {
			code.Places[task.ID] = codebase.Place{Remote: ws.remoteOf(task.Fork), Branch: cmp.Or(task.Branch, landings.Branch(task.ID))}
		}
	}
	return code
}

func onBase(r *team.Reader, tasks []string, base string) []string {
	return list.Keep(tasks, func(id string) bool { return r.BaseOf(id) == base })
}

// A baseGroup is the tasks that land on one base.
type baseGroup struct {
	code  codebase.Code
	tasks []string
}

// byBase groups tasks. The team's base comes first, even if no task lands there.
func (ws *workspace) byBase(r *team.Reader, tasks []string) (groups []baseGroup) {
	for _, base := range list.Distinct(append([]string{r.Session.Base}, list.Map(tasks, r.BaseOf)...)) {
		theirs := onBase(r, tasks, base)
		groups = append(groups, baseGroup{ws.codeFor(r, "", theirs...).Onto(base), theirs})
	}
	return groups
}

// fenceOnBase is fence for a write, which keeps --onto with the task, so that anyone can tell where to look for its landing.
func (l *lander) fenceOnBase(w *team.Writer) (*claims.Task, error) {
	task, err := l.fence(&w.Reader)
	base := l.request.Onto
	if err != nil || base == "" || base == task.Base {
		return task, err
	}
	if base == cmp.Or(w.Session.Base, l.up.Default) {
		base = ""
	}
	return w.SetBase(task, base)
}

// remoteOf is the way from this clone to a fork that the state names, or to the team's repository.
func (ws *workspace) remoteOf(fork string) string {
	address := transport.Beside(ws.teamURL, fork)
	switch {
	case fork == "":
		return ws.code.Remote
	case ws.forkURL != "" && slices.Contains([]string{transport.Canonical(fork), transport.Canonical(address)}, transport.Canonical(ws.forkURL)):
		return ws.code.Fork
	default:
		return cmp.Or(address, ws.code.Remote)
	}
}

// requireTeamRemote refuses to guess whether origin is the team's, when the state is elsewhere and
// another repository has the same code: either may be the fork.
func (ws *workspace) requireTeamRemote(ctx context.Context) error {
	service, state := ws.call.Service, ws.call.Link.Endpoint
	if ws.code.Remote != ops.DefaultRemote || ws.call.Link.Leads(ws.teamURL) || service.Local.Settings()["code_remote"] != "" {
		return nil
	}
	other := ""
	if upstream, err := service.Remotes.Resolve(ctx, ops.UpstreamRemote); err == nil && transport.Neighbours(upstream.URL, ws.teamURL) {
		other = ops.UpstreamRemote
	} else if transport.Neighbours(state.URL, ws.teamURL) && ws.code.AlsoAt(ctx, state.Name) {
		other = text.Redact(state.Name)
	}
	if other == "" {
		return nil
	}
	return fault.New(fault.Invalid, "Both origin and %s have this code, and one may be a fork. Nothing was pushed.", other).
		WithHint("If origin is your own fork, run `collab config code_remote %s`; otherwise `collab config code_remote origin`.", text.ShellWord(other))
}
