package ops

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/mail"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"collab/internal/domain/session"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Settings are a clone's local settings. They never leave the machine, and the branch cannot set them.
type Settings map[string]string

// setting describes one key of `collab config`.
type setting struct {
	Key, Default, About string
	// Choices, if any, are the only values. Check, if set, may refuse any other.
	Choices []string
	Check   func(value string) error
	// Secret values are never shown.
	Secret bool
	// Restart says that the daemon reads it only when it starts.
	Restart bool
}

func localSettings() []setting {
	return slices.Concat([]setting{
		{Key: "realtime", Default: "auto", Choices: []string{"auto", "polling"}, About: "polling ignores any doorbell", Restart: true},
		{Key: "ntfy", About: "an ntfy server's URL, unless COLLAB_NTFY is set", Restart: true},
		{Key: "ably_key", About: "an Ably API key, unless ABLY_KEY is set", Secret: true, Restart: true},
		{Key: "ably_url", About: "another address for Ably", Restart: true},
		{Key: "transport", Default: "auto", Choices: []string{"auto", "git"}, About: "git uses system git for HTTP remotes too", Restart: true},
		commitAsSetting(),
		{Key: "commit_email", About: "another address for state commits, such as your no-reply one", Check: checkEmail},
	}, landSettings(), agentSettings(), workerSettings())
}

func checkEmail(value string) error {
	if address, err := mail.ParseAddress(value); err != nil || address.Address != value {
		return fault.New(fault.Invalid, "%q is not an e-mail address.", text.Line(value, 80)).WithHint("Give just the address, like ana@example.com.")
	}
	return nil
}

func (s *Service) settingsPath() string { return filepath.Join(s.Dir, "settings.json") }

// Settings reads the local settings that have been set; defaults are not filled in.
func (s *Service) Settings() Settings {
	settings, _ := disk.ReadJSON[Settings](s.settingsPath()) // `config` and `doctor` report a damaged file.
	return settings
}

func (s *Service) checkSettings() error {
	if _, err := disk.ReadJSON[Settings](s.settingsPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.Invalid, "%s cannot be read: %w.", s.settingsPath(), err).WithHint("Fix or delete that file.")
	}
	return nil
}

// SetSetting stores a local setting; an empty value removes it.
func (s *Service) SetSetting(key, value string) error {
	return disk.Locked(s.settingsPath()+".lock", func() error {
		if err := s.checkSettings(); err != nil {
			return err
		}
		settings := Settings{key: value}
		for other, kept := range s.Settings() {
			if other != key {
				settings[other] = kept
			}
		}
		if value == "" {
			delete(settings, key)
		}
		return disk.WriteJSON(s.settingsPath(), settings)
	})
}

// ConfigRequest shows every setting, shows one, or sets one.
type ConfigRequest struct {
	Key string `json:"key,omitempty"`
	// Value, if present, is set; an empty one restores the default.
	Value *string `json:"value,omitempty"`
}

// SettingView is one setting as it stands.
type SettingView struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Scope is "team" for what is on the branch, and "local" for the rest.
	Scope string `json:"scope"`
	About string `json:"about"`
}

// ConfigResult lists the settings that were asked for.
type ConfigResult struct {
	Settings []SettingView `json:"settings"`
}

// Config reads and changes settings, shared and local.
var Config = flow("config", func(ctx context.Context, c *Client, request ConfigRequest) (ConfigResult, error) {
	key := strings.ReplaceAll(strings.ToLower(request.Key), "-", "_")
	shared := key == "lease" || key == "deadline"
	if err := c.Service.checkSettings(); err != nil {
		return ConfigResult{}, err
	}
	if request.Value != nil {
		if err := changeSetting(ctx, c, key, strings.TrimSpace(*request.Value), shared); err != nil {
			return ConfigResult{}, err
		}
	}
	views := []SettingView{}
	if shared || key == "" {
		status, err := Do(ctx, c, Status, StatusRequest{Limit: 1})
		if err != nil && shared {
			return ConfigResult{}, err
		}
		if deadline := ""; err == nil {
			if !status.Deadline.IsZero() {
				deadline = status.Deadline.Format(time.RFC3339)
			}
			views = append(views,
				SettingView{"lease", status.Lease, "team", "how long a claim lasts without a renewal"},
				SettingView{"deadline", deadline, "team", "when the team must be done, for the board's countdown"})
		}
	}
	stored := c.Service.Settings()
	for _, known := range localSettings() {
		value := text.Redact(cmp.Or(stored[known.Key], known.Default))
		if known.Secret && value != "" {
			value = "(set)"
		}
		views = append(views, SettingView{known.Key, value, "local", known.About})
	}
	if views = slices.DeleteFunc(views, func(view SettingView) bool { return key != "" && view.Key != key }); len(views) == 0 {
		return ConfigResult{}, unknownSetting(key)
	}
	return ConfigResult{Settings: views}, nil
})

func unknownSetting(key string) error {
	return fault.New(fault.Invalid, "There is no setting %q.", text.Line(key, 60)).WithHint("`collab config` lists them.")
}

func changeSetting(ctx context.Context, c *Client, key, value string, shared bool) error {
	if shared {
		change, err := parseShared(key, value, c.Service.Clock().Wall)
		if err == nil {
			_, err = Do(ctx, c, setShared, change)
		}
		return err
	}
	all := localSettings()
	i := slices.IndexFunc(all, func(known setting) bool { return known.Key == key })
	if i < 0 {
		return unknownSetting(key)
	}
	known := all[i]
	if len(known.Choices) > 0 && value != "" {
		if value = strings.ToLower(value); !slices.Contains(known.Choices, value) {
			return fault.New(fault.Invalid, "%s cannot be %q.", key, text.Line(value, 60)).WithHint("Choose one of: %s.", strings.Join(known.Choices, ", "))
		}
	}
	if known.Check != nil && value != "" {
		if err := known.Check(value); err != nil {
			return err
		}
	}
	if err := c.Service.SetSetting(key, value); err != nil || !known.Restart || !c.Service.Joined() {
		return err
	}
	return c.RestartDaemon(ctx)
}

type sharedChange struct {
	Lease    time.Duration `json:"lease,omitempty"`
	Deadline *time.Time    `json:"deadline,omitempty"`
}

func parseShared(key, value string, now time.Time) (change sharedChange, err error) {
	if key == "lease" {
		if change.Lease, err = parseDuration("The lease", cmp.Or(value, "10m")); err != nil {
			return change, err
		}
		return change, session.CheckLease(change.Lease)
	}
	deadline, err := parseDeadline(value, now.Local())
	change.Deadline = new(deadline.UTC().Truncate(time.Second))
	return change, err
}

func parseDeadline(value string, now time.Time) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	if length, err := time.ParseDuration(value); err == nil && length > 0 {
		return now.Add(length), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, value, now.Location()); err == nil {
			return at, nil
		}
	}
	clock, err := time.Parse("15:04", value)
	if err != nil {
		return time.Time{}, fault.New(fault.Invalid, "%q is not a deadline.", text.Line(value, 60)).WithHint(`Give a length (8h), a local time (17:30, "2030-05-04 17:30") or an RFC 3339 time.`)
	}
	at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
	if at.Before(now) {
		at = at.AddDate(0, 0, 1)
	}
	return at, nil
}

var setShared = write("config.set", func(s *State, change sharedChange) (None, error) {
	return None{}, session.Update(s.Tx, func(record *session.Session) {
		if change.Lease > 0 {
			record.Lease = change.Lease
			s.Event("config", "", "set the lease to %s", text.Span(change.Lease))
		}
		if change.Deadline != nil {
			record.Deadline = *change.Deadline
			s.Event("config", "", "changed the deadline")
		}
	})
})
