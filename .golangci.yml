version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close # checked by hand where something was written
        - (*tiller/session/client.Client).Close
        - os.Remove
    gocognit:
      min-complexity: 35
    nolintlint:
      require-explanation: true
      require-specific: true
    # The import column of docs/architecture.md.
    depguard:
      rules:
        leaves:
          list-mode: lax
          files: ["${base-path}/config/**"]
          allow: [tiller/config/plain]
          deny: [{ pkg: tiller/, desc: config imports only plain }]
        detect:
          list-mode: lax
          files: ["${base-path}/detect/**"]
          allow: [tiller/config/plain, tiller/detect]
          deny: [{ pkg: tiller/, desc: detect imports only plain }]
        ptyio:
          list-mode: lax
          files: ["${base-path}/ptyio/**"]
          allow: [tiller/config/plain, tiller/ptyio]
          deny: [{ pkg: tiller/, desc: ptyio imports only plain }]
        session:
          files: ["${base-path}/session/**"]
          deny:
            - { pkg: tiller/cli, desc: session is below the front ends }
            - { pkg: tiller/tui, desc: session is below the front ends }
        api:
          list-mode: lax
          files: ["${base-path}/session/client/**", "${base-path}/session/wire/**"]
          allow: [tiller/config, tiller/session/wire, tiller/session/client]
          deny: [{ pkg: tiller/, desc: the public API imports only config }]
        kind:
          list-mode: lax
          files: ["${base-path}/session/kind/**"]
          allow: [tiller/config, tiller/detect, tiller/ptyio, tiller/session/conversation, tiller/session/hooks, tiller/session/kind]
          deny: [{ pkg: tiller/, desc: kind describes programs and knows no running agent }]
        watch:
          list-mode: lax
          files: ["${base-path}/session/watch/**", "!$test"]
          allow: [tiller/detect, tiller/ptyio, tiller/session/wire]
          deny: [{ pkg: tiller/, desc: watch joins a screen and a detector and words them for the wire }]
        fleet:
          list-mode: lax
          files: ["${base-path}/session/fleet/**"]
          allow: [tiller/config, tiller/session/wire, tiller/session/client]
          deny: [{ pkg: tiller/, desc: the fleet is made of clients }]
        tui:
          list-mode: lax
          files: ["${base-path}/tui/**", "!${base-path}/tui/internal/paint/*_test.go"] # which paint on an emulator
          allow: [tiller/config, tiller/session/client, tiller/session/fleet, tiller/session/kind, tiller/session/tasktext, tiller/session/wire, tiller/tui]
          deny: [{ pkg: tiller/, desc: the console is a client like any other }]
        main:
          list-mode: lax
          files: ["${base-path}/main.go"]
          allow: [tiller/cli]
          deny: [{ pkg: tiller/, desc: main only calls cli }]
        vt10x:
          files: ["$all", "!${base-path}/ptyio/screen/**"]
          deny: [{ pkg: github.com/hinshun/vt10x, desc: only screen drives vt10x }]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tiller]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
