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
      # Imports run one way: surfaces and loops, then ops, then domains, then gitstate, then the leaves.
      rules:
        leaves:
          list-mode: lax
          files:
            - "**/internal/{fault,text,secret,lease,disk,proc}/*.go"
            - "!$test"
          allow: [collab/internal/leaf/fault$, collab/internal/leaf/text$, collab/internal/leaf/secret$, collab/internal/leaf/lease$, collab/internal/leaf/disk$, collab/internal/leaf/proc$]
          deny:
            - pkg: collab/
              desc: a leaf imports only other leaves
        gitstate-and-domains:
          list-mode: lax
          files:
            - "${base-path}/{gitstate,claims,flags,brainstorm,recover}/**"
            - "**/internal/{presence,inbox,session,land}/**"
            - "!$test"
          allow: [collab/gitstate, collab/internal/leaf/fault$, collab/internal/leaf/text$, collab/internal/leaf/lease$, collab/internal/leaf/disk$, collab/internal/leaf/proc$]
          deny:
            - pkg: collab/
              desc: gitstate and the domains import only gitstate and the leaves; ops passes values between domains
        ops:
          list-mode: lax
          files:
            - "**/internal/{ops,doorbell,provider,overview,page,risk}/**"
            - "!$test"
          deny:
            - { pkg: collab/internal/surface/cli, desc: &upwards surfaces and loops call ops and never the reverse }
            - { pkg: collab/internal/surface/mcp, desc: *upwards }
            - { pkg: collab/internal/surface/hooks, desc: *upwards }
            - { pkg: collab/internal/surface/board, desc: *upwards }
            - { pkg: collab/internal/surface/watch, desc: *upwards }
            - { pkg: collab/internal/surface/daemon, desc: *upwards }
            - { pkg: collab/internal/surface/worker$, desc: *upwards }
        shipped-code:
          list-mode: lax
          files: ["!$test", "!**/internal/{testhost,*test,deps}/**"]
          deny:
            - { pkg: collab/internal/testkit/testhost, desc: it is for tests only }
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
