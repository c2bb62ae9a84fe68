package session

import (
	"encoding/json"
	"io/fs"
	"strings"
)

// Suggest names the usual verify and set-up commands for the files at the top of a project. Either
// may be empty. They are fixed texts: nothing that the files say becomes part of one.
func Suggest(project fs.FS) (verify, setup string) {
	has := func(name string) bool {
		_, err := fs.Stat(project, name)
		return err == nil
	}
	read := func(name string) []byte {
		content, _ := fs.ReadFile(project, name) // A missing file suggests nothing.
		return content
	}
	if has("package.json") {
		if verify, setup = suggestForNode(read("package.json"), has); verify != "" {
			return verify, setup
		}
	}
	for _, usual := range []struct{ file, verify, setup string }{
		{"go.mod", "go test ./...", setup},
		{"Cargo.toml", "cargo test", setup},
		{"uv.lock", "uv run pytest", "uv sync"},
		{"poetry.lock", "poetry run pytest", "poetry install"},
		{"pytest.ini", "python3 -m pytest", setup},
		{"gradlew", "./gradlew test", setup},
		{"pom.xml", "mvn test", setup},
		{"mix.exs", "mix test", "mix deps.get"},
		{".rspec", "bundle exec rspec", "bundle install"},
	} {
		if has(usual.file) {
			return usual.verify, usual.setup
		}
	}
	switch {
	case strings.Contains(string(read("pyproject.toml")), "pytest"):
		verify = "python3 -m pytest"
	case strings.Contains("\n"+string(read("Makefile")), "\ntest:"):
		verify = "make test"
	}
	return verify, setup
}

func suggestForNode(manifest []byte, has func(string) bool) (verify, setup string) {
	switch {
	case has("pnpm-lock.yaml"):
		verify, setup = "pnpm test", "pnpm install --frozen-lockfile"
	case has("yarn.lock"):
		verify, setup = "yarn test", "yarn install"
	case has("bun.lock"), has("bun.lockb"):
		verify, setup = "bun run test", "bun install"
	case has("package-lock.json"):
		verify, setup = "npm test", "npm ci"
	default:
		verify, setup = "npm test", "npm install --no-package-lock"
	}
	var declared struct{ Scripts struct{ Test string } }
	_ = json.Unmarshal(manifest, &declared) // One that cannot be read has no tests.
	// `npm init` writes a test script that only fails.
	if test := declared.Scripts.Test; test == "" || strings.Contains(test, "no test specified") {
		verify = ""
	}
	return verify, setup
}
