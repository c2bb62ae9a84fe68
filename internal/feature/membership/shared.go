package membership

import (
	"cmp"
	"context"
	"strings"

	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

var (
	readShared = ops.Read(spec.Op{Name: "config show"}, sharedSettings, nil)
	setShared  = ops.Write(spec.Op{Name: "config set"}, changeShared, nil)
)

type sharedChange struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func findShared(key string) session.Setting {
	return list.Find(session.Settings(), func(setting session.Setting) bool { return setting.Key == key })
}

// setTeam reads the value here, since the daemon may be in another time zone.
func setTeam(ctx context.Context, c *ops.Client, setting session.Setting, typed string) error {
	var parsed session.Session
	if err := setting.Set(&parsed, typed, c.Service.Clock().Wall.Local()); err != nil {
		return err
	}
	if err := checkBaseExists(ctx, c, parsed.Base); err != nil {
		return err
	}
	if _, err := ops.Do(ctx, c, setShared, sharedChange{setting.Key, setting.Get(&parsed)}); err != nil {
		return err
	}
	// A person who types a command has read it.
	if kind, isCommand := strings.CutPrefix(setting.Key, "team_"); isCommand && isPerson(c) {
		return c.Service.Local.Approve(local.Choice{Kind: local.CommandKind(kind), Command: typed, Team: true})
	}
	return nil
}

// checkBaseExists keeps one person's slip from stopping everyone's work.
func checkBaseExists(ctx context.Context, c *ops.Client, base string) error {
	if base == "" {
		return nil
	}
	code := c.Service.Code(ctx, c.Caller)
	if base == code.StateBranch {
		return fault.New(fault.Invalid, "%s holds the session's state, and no code.", base).WithHint("Name the branch that your team's code lands on.")
	}
	// A remote that cannot be asked is reported by whatever needs it.
	if found, err := code.Repo.Run(ctx, "ls-remote", "--", code.Remote, "refs/heads/"+base); err == nil && found == "" {
		return fault.New(fault.NotFound, "%s has no branch %s.", text.Redact(code.Remote), base).WithHint("Check the name, or push the branch first.")
	}
	return nil
}

func changeShared(w *team.Writer, change sharedChange) (ops.None, error) {
	setting, changed := findShared(change.Key), *w.Session
	if setting.Key == "" {
		return ops.None{}, noSuchSetting(change.Key)
	}
	if err := setting.Set(&changed, change.Value, w.Now.Time); err != nil {
		return ops.None{}, err
	}
	if setting.Get(&changed) != setting.Get(w.Session) {
		w.Event("config", "", "set the %s to %s", setting.Key, text.Line(cmp.Or(change.Value, "the default"), 120))
	}
	return ops.None{}, w.ChangeSession(func(record *session.Session) { *record = changed })
}

func sharedSettings(r *team.Reader, _ ops.None) ([]Setting, error) {
	return list.Map(session.Settings(), func(setting session.Setting) Setting {
		return Setting{setting.Key, setting.Get(r.Session), "team", setting.About}
	}), nil
}
