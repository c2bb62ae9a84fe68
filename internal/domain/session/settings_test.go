package session

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestSettingsReadBackAndRaiseTheFormatOnlyIfTheyMust(t *testing.T) {
	settings := map[string]Setting{}
	for _, setting := range Settings() {
		settings[setting.Key] = setting
	}
	now := time.Date(2030, 5, 4, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		key, typed, want string
		// format is zero for a refusal.
		format int
	}{
		{"lease", "", "10m", 1},
		{"lease", "90s", "1m30s", 1},
		{"lease", "168h", "168h0m0s", 1},
		{"deadline", "2h", "2030-05-04T14:00:00Z", 1},
		{"base", "", "", 1},
		{"base", "refs/heads/release/2", "release/2", 2},
		{"base", "-f", "", 0},
		{"base", "a..b", "", 0},
		{"base", "HEAD", "", 0},
		{"review", "off", "off", 1},
		{"review", "ON", "on", 2},
		{"review", "soon", "", 0},
		{"team_verify", "make test", "make test", 2},
		{"team_setup", "npm ci", "npm ci", 2},
		{"team_setup", strings.Repeat("x", maxCommand+1), "", 0},
	} {
		var s, again Session
		setting := settings[c.key]
		if err := setting.Set(&s, c.typed, now); err != nil || c.format == 0 {
			if (err != nil) != (c.format == 0) {
				t.Errorf("%s %q: %v", c.key, c.typed, err)
			}
			continue
		}
		err := setting.Set(&again, setting.Get(&s), now.Add(time.Hour))
		if err != nil || setting.Get(&again) != c.want || s.neededFormat() != c.format {
			t.Errorf("%s %q: %q in format %d, %v", c.key, c.typed, setting.Get(&again), s.neededFormat(), err)
		}
	}
}

func TestSuggest(t *testing.T) {
	const tested = `{"scripts":{"test":"vitest"}}`
	for _, c := range []struct {
		files         map[string]string
		verify, setup string
	}{
		{nil, "", ""},
		{map[string]string{"go.mod": ""}, "go test ./...", ""},
		{map[string]string{"package.json": tested, "package-lock.json": ""}, "npm test", "npm ci"},
		{map[string]string{"package.json": tested, "pnpm-lock.yaml": ""}, "pnpm test", "pnpm install --frozen-lockfile"},
		{map[string]string{"package.json": `{"scripts":{"test":"echo no test specified"}}`, "yarn.lock": ""}, "", "yarn install"},
		{map[string]string{"package.json": "{", "package-lock.json": "", "Cargo.toml": ""}, "cargo test", "npm ci"},
		{map[string]string{"pyproject.toml": "[tool.pytest]"}, "python3 -m pytest", ""},
		{map[string]string{"Makefile": "test: all\n"}, "make test", ""},
		{map[string]string{"Makefile": "latest: all\n"}, "", ""},
	} {
		project := fstest.MapFS{}
		for name, content := range c.files {
			project[name] = &fstest.MapFile{Data: []byte(content)}
		}
		if verify, setup := Suggest(project); verify != c.verify || setup != c.setup {
			t.Errorf("%v: %q and %q", c.files, verify, setup)
		}
	}
}
