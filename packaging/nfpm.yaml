# The dist builder sets the variables and runs nfpm in the folder that holds the sources.
name: porthole
version: ${VERSION}
arch: ${ARCH}
platform: linux
section: devel
priority: optional
maintainer: The Porthole authors
homepage: https://github.com/porthole-mcp/porthole
license: MIT
description: |-
  Persistent terminals that coding agents and people share
  An MCP server that gives agents named terminals in real windows.
rpm:
  buildhost: localhost
contents:
  - { src: porthole, dst: /usr/bin/porthole, file_info: { mode: 0755 } }
  - { src: porthole.1.gz, dst: /usr/share/man/man1/porthole.1.gz, file_info: &text { mode: 0644 } }
  - { src: completions/porthole.bash, dst: /usr/share/bash-completion/completions/porthole, file_info: *text }
  - { src: completions/porthole.fish, dst: /usr/share/fish/vendor_completions.d/porthole.fish, file_info: *text }
  - { src: completions/_porthole, dst: /usr/share/zsh/vendor-completions/_porthole, packager: deb, file_info: *text }
  - { src: completions/_porthole, dst: /usr/share/zsh/site-functions/_porthole, packager: rpm, file_info: *text }
  - { src: LICENSE, dst: /usr/share/doc/porthole/copyright, file_info: *text }
  - { src: THIRD_PARTY_LICENSES, dst: /usr/share/doc/porthole/THIRD_PARTY_LICENSES, file_info: *text }
