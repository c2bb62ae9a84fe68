version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    errcheck:
      exclude-functions:
        - (*strings.Builder).WriteString
        - (*text/tabwriter.Writer).Flush
    staticcheck:
      # Errors are whole sentences for people, so they start with a capital and end with a stop.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
    revive:
      rules:
        - name: context-keys-type
        - name: dot-imports
        - name: empty-block
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
        - name: file-length-limit
          arguments: [{ max: 450, skip-comments: true, skip-blank-lines: true }]
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: write to the surface's own writer; stdout may be a protocol
    depguard:
      # Each layer imports only those below it: see docs/architecture.md.
      rules:
        leaves:
          list-mode: lax
          files: ["**/internal/leaf/**", "!$test"]
          allow: [collab/internal/leaf/]
          deny: [{ pkg: collab/, desc: a leaf imports only other leaves }]
        engine:
          list-mode: lax
          files: ["${base-path}/gitstate/**", "!$test"]
          allow: [collab/internal/leaf/, collab/gitstate]
          deny: [{ pkg: collab/, desc: the engine imports only leaves }]
        domains:
          list-mode: lax
          files: ["${base-path}/{claims,flags,brainstorm,recover}/**", "**/internal/{domain,adapter}/**", "!$test"]
          allow: [collab/internal/leaf/, collab/gitstate/, collab/claims, collab/flags, collab/brainstorm, collab/recover, collab/internal/domain/]
          deny: [{ pkg: collab/, desc: domains and adapters import only domains and what is below them }]
        runtime:
          list-mode: lax
          files: ["**/internal/runtime/**", "!$test"]
          deny: [{ pkg: collab/internal/feature, desc: the runtime knows no feature }]
        features:
          list-mode: lax
          files: ["**/internal/{runtime,feature}/**", "!**/internal/feature/views/**", "!$test"]
          allow: [collab/internal/leaf/, collab/gitstate, collab/claims, collab/flags, collab/brainstorm, collab/recover, collab/internal/domain/, collab/internal/adapter/, collab/internal/state/, collab/internal/runtime/, collab/internal/feature/landing/]
          deny: [{ pkg: collab/, desc: only views knows another feature }]
        state:
          list-mode: lax
          files: ["**/internal/state/**", "!$test"]
          deny:
            - { pkg: collab/internal/runtime, desc: &state state lies below the runtime }
            - { pkg: collab/internal/feature, desc: *state }
        below-surfaces:
          list-mode: lax
          files: ["**/internal/{state,feature,table}/**", "!$test"]
          deny:
            - { pkg: collab/internal/surface, desc: &below-surfaces surfaces call operations and never the reverse }
        pure:
          list-mode: lax
          files: ["${base-path}/{claims,flags,brainstorm}/**", "**/internal/domain/**", "**/internal/state/{team,view}/**", "!$test"]
          deny:
            - { pkg: os, desc: &pure rules reach neither the disk nor the network }
            - { pkg: net/http, desc: *pure }
            - { pkg: collab/internal/leaf/disk, desc: *pure }
            - { pkg: collab/internal/leaf/proc, desc: *pure }
            - { pkg: collab/internal/state/local, desc: *pure }
            - { pkg: collab/internal/adapter, desc: *pure }
            - { pkg: collab/gitstate/git, desc: *pure }
        shipped-code:
          list-mode: lax
          files: ["!$test", "!**/internal/testkit/**"]
          deny:
            - { pkg: collab/internal/testkit, desc: it is for tests only }
            - { pkg: github.com/go-git/go-git/v5$, desc: ask system git about a repository; go-git cannot open every layout }
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gocognit, unparam, forbidigo]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [collab]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
