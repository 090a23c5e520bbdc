# `goreleaser release --snapshot --clean` builds everything into dist/.
version: 2
project_name: tiller

before:
  hooks:
    - go run ./cli/internal/extras build {{ .Version }}

builds:
  - env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X tiller/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    # .ci/install narrows this line to the machine's own.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - docs
      - { src: build/completions/*, dst: completions }
      - { src: build/man/*, dst: man }

nfpms:
  - formats: [deb]
    maintainer: The tiller authors
    description: |-
      terminal multiplexer for coding agents
      Shows which agent needs you and which looks busy but is going nowhere,
      says why, and lets you answer with one key.
    license: MIT
    section: utils
    recommends: [git]
    suggests: [openssh-client]
    contents:
      - { src: build/man/tiller.1.gz, dst: /usr/share/man/man1/tiller.1.gz }
      - { src: build/completions/tiller.bash, dst: /usr/share/bash-completion/completions/tiller }
      - { src: build/completions/_tiller, dst: /usr/share/zsh/vendor-completions/_tiller }
      - { src: build/completions/tiller.fish, dst: /usr/share/fish/vendor_completions.d/tiller.fish }
      - { src: LICENSE, dst: /usr/share/doc/tiller/copyright }
      - { src: README.md, dst: /usr/share/doc/tiller/README.md }
      - { src: docs, dst: /usr/share/doc/tiller/docs, type: tree }

checksum:
  name_template: checksums.txt

# Nothing is uploaded: dist/ is the result.
release:
  disable: true
