package membership

import (
	"cmp"
	"context"
	"net/mail"
	"strings"

	"collab/gitstate"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
)

// Config reads and changes settings: the team's, and every feature's local ones.
var Config = ops.Flow(spec.Op{Name: "config", Summary: "show or change settings", Details: `An empty VALUE ("") restores the default.`}, config, sayConfig)

// ConfigRequest shows every setting, shows one, or sets one.
type ConfigRequest struct {
	Key   string  `json:"key,omitempty"   cli:"[KEY]"`
	Value *string `json:"value,omitempty" cli:"[VALUE...]"`
}

// Setting is one setting as it stands.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Scope is "team" for what is on the branch, and "local" for the rest.
	Scope string `json:"scope"`
	About string `json:"about"`
}

// ConfigResult lists the settings that were asked for.
type ConfigResult struct {
	Settings []Setting `json:"settings"`

	onlyValue bool
}

func settings() []local.Setting {
	return []local.Setting{
		{Key: "realtime", Default: "auto", Choices: []string{"auto", "polling"}, About: "polling ignores any doorbell", Restart: true},
		{Key: "ntfy", About: "an ntfy server's URL, unless COLLAB_NTFY is set", Restart: true},
		{Key: "ably_key", About: "an Ably API key, unless ABLY_KEY is set", Secret: true, Restart: true},
		{Key: "ably_url", About: "another address for Ably", Restart: true},
		{Key: "transport", Default: "auto", Choices: []string{"auto", "git"}, About: "git uses system git for HTTP remotes too", Restart: true},
		{
			Key: "commit_as", Default: string(gitstate.AsCollab), Choices: []string{string(gitstate.AsCollab), string(gitstate.AsUser), string(gitstate.AsUserSigned)},
			About: "me puts your git name and address on state commits; signed also signs them, and what `land` commits", Personal: true,
		},
		{Key: "commit_email", About: "another address for state commits, such as your no-reply one", Check: checkEmail, Personal: true},
	}
}

func checkEmail(value string) error {
	if address, err := mail.ParseAddress(value); err != nil || address.Address != value {
		return fault.New(fault.Invalid, "%q is not an e-mail address.", text.Line(value, 80)).WithHint("Give just the address, like ana@example.com.")
	}
	return nil
}

func config(ctx context.Context, c *ops.Client, request ConfigRequest) (result ConfigResult, err error) {
	if err := c.Service.Local.CheckSettings(); err != nil {
		return result, err
	}
	key := strings.ReplaceAll(strings.ToLower(request.Key), "-", "_")
	var known []local.Setting
	for _, feature := range c.Service.Features {
		known = append(known, feature.Settings...)
	}
	own, shared := list.Find(known, func(setting local.Setting) bool { return setting.Key == key }), findShared(key).Key != ""
	switch {
	case !shared && own.Key == "" && (key != "" || request.Value != nil):
		err = noSuchSetting(key)
	case request.Value == nil:
		result.onlyValue = key != ""
	case shared:
		err = setTeam(ctx, c, findShared(key), strings.TrimSpace(*request.Value))
	default:
		err = setLocal(ctx, c, own, strings.TrimSpace(*request.Value))
	}
	if err != nil {
		return result, err
	}
	if shared || key == "" {
		// Without a session, the whole list is just the local settings.
		if result.Settings, err = ops.Do(ctx, c, readShared, ops.None{}); err != nil && shared {
			return result, err
		}
	}
	stored := c.Service.Local.Settings()
	for _, setting := range known {
		value := text.Redact(cmp.Or(stored[setting.Key], setting.Default))
		if setting.Secret && value != "" {
			value = "(set)"
		}
		result.Settings = append(result.Settings, Setting{setting.Key, value, "local", setting.About})
	}
	result.Settings = list.Keep(result.Settings, func(setting Setting) bool { return key == "" || setting.Key == key })
	return result, nil
}

func setLocal(ctx context.Context, c *ops.Client, setting local.Setting, typed string) error {
	value, err := setting.Parse(typed)
	if err != nil {
		return err
	}
	if setting.Personal && value != "" && value != setting.Default && !isPerson(c) {
		return fault.New(fault.Untrusted, "Only a person can set %s, and this is a coding agent's shell.", setting.Key).
			WithHint("Ask the user to run `collab config %s %s` in a terminal of their own.", setting.Key, text.ShellWord(value))
	}
	if err := c.Service.Local.SetSetting(setting.Key, value); err != nil || !setting.Restart || !c.Service.Joined() {
		return err
	}
	if err := c.StopDaemon(ctx); err != nil {
		return err
	}
	return c.StartDaemon(ctx)
}

func noSuchSetting(key string) error {
	return fault.New(fault.Invalid, "There is no setting %q.", text.Line(key, 60)).WithHint("`collab config` lists them.")
}

func sayConfig(p *words.Printer, r ConfigResult) {
	if r.onlyValue {
		p.Line("%s", r.Settings[0].Value)
		return
	}
	p.Table(list.Map(r.Settings, func(setting Setting) []string {
		return []string{setting.Key, cmp.Or(setting.Value, "-"), setting.Scope, setting.About}
	}))
}
