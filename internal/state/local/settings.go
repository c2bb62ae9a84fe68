package local

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Settings are the keys of `collab config` that have been set on this clone. The branch cannot set them.
type Settings map[string]string

// Setting describes one key.
type Setting struct {
	Key, Default, About string
	// Choices, if any, are the only values. Check, if set, may refuse any other.
	Choices []string
	Check   func(value string) error
	// Secret values are never shown.
	Secret bool
	// Personal says that it acts in the user's name, so that an agent may only restore its default.
	Personal bool
	// Restart says that the daemon reads it only when it starts.
	Restart bool
}

// Parse returns a value as it is to be stored. An empty one restores the default.
func (s Setting) Parse(value string) (string, error) {
	switch choice := strings.ToLower(value); {
	case value == "":
		return "", nil
	case slices.Contains(s.Choices, choice):
		return choice, nil
	case len(s.Choices) > 0:
		return "", fault.New(fault.Invalid, "%s cannot be %q.", s.Key, text.Line(choice, 60)).WithHint("Choose one of: %s.", strings.Join(s.Choices, ", "))
	case s.Check != nil:
		return value, s.Check(value)
	default:
		return value, nil
	}
}

// CheckJobs refuses anything but a number of things to run at a time.
func CheckJobs(value string) error {
	const most = 64
	if jobs, err := strconv.Atoi(value); err != nil || jobs < 1 || jobs > most {
		return fault.New(fault.Invalid, "%q is not a number of jobs.", text.Line(value, 40)).WithHint("Give a whole number from 1 to %d.", most)
	}
	return nil
}

func (c Clone) settingsPath() string { return c.Path("settings.json") }

// Settings reads those that have been set; defaults are not filled in. CheckSettings reports a damaged file.
func (c Clone) Settings() Settings { return disk.Load[Settings](c.settingsPath()) }

// CheckSettings refuses a file that cannot be read, for whatever must not fall back on defaults.
func (c Clone) CheckSettings() error {
	if _, err := disk.ReadJSON[Settings](c.settingsPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.Invalid, "%s cannot be read: %w.", c.settingsPath(), err).WithHint("Fix or delete that file.")
	}
	return nil
}

// SetSetting stores a setting; an empty value removes it.
func (c Clone) SetSetting(key, value string) error {
	return disk.Locked(c.settingsPath()+".lock", func() error {
		if err := c.CheckSettings(); err != nil {
			return err
		}
		if kind := CommandKind(key); kind == Verify || kind == Setup {
			if err := c.approveOwn(kind, value); err != nil {
				return err
			}
		}
		settings := Settings{}
		maps.Copy(settings, c.Settings())
		settings[key] = value
		if value == "" {
			delete(settings, key)
		}
		return disk.WriteJSON(c.settingsPath(), settings)
	})
}
