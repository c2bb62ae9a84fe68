version: 2
project_name: collab

builds:
  - main: ./cmd/collab
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    tags: [urfave_cli_no_docs] # Its man page writer is unused, and slows every start.
    ldflags: ["-s -w -X collab/internal/leaf/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: ["README*", "CHANGELOG*", "LICENSE*", "internal/leaf/secret/LICENSE.gitleaks", "internal/surface/board/assets/lib/LICENSE.*", "docs/*"]

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ .Version }}-snapshot"

changelog:
  disable: true

release:
  draft: true
