#!/bin/sh
# Installs Porthole on Linux or macOS, after checking the archive against the release's checksums.
set -eu

releases=https://github.com/porthole-mcp/porthole/releases

usage() {
  cat <<END
Usage: install.sh [--to FOLDER] [--version VERSION | --from FOLDER_OR_URL]
  --to       where the binary goes (default: ~/.local/bin)
  --version  a release (default: the latest)
  --from     a place that has the release's files, such as dist
END
}

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

platform() {
  case $(uname -s) in
    Linux) os=linux ;;
    Darwin) os=darwin ;;
    *) fail "there is no build for $(uname -s); on Windows, use install.ps1" ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) echo "${os}_amd64" ;;
    aarch64 | arm64) echo "${os}_arm64" ;;
    *) fail "there is no build for $(uname -m) processors" ;;
  esac
}

fetch() {
  case $from in
    http://* | https://*)
      if has curl; then
        curl -fsSL -o "$work/$1" "$from/$1"
      elif has wget; then
        wget -q -O "$work/$1" "$from/$1"
      else
        fail "downloading needs curl or wget"
      fi
      ;;
    *) cp -- "$from/$1" "$work/$1" ;;
  esac || fail "could not get $from/$1"
}

sha256() {
  if has sha256sum; then
    sha256sum
  elif has shasum; then
    shasum -a 256
  else
    fail "checking the download needs sha256sum or shasum"
  fi
}

# Nothing runs until the last line, so a download that was cut short does nothing.
main() {
  from=$releases/latest/download
  to=$HOME/.local/bin
  while [ $# -gt 0 ]; do
    case $1 in
      --to) to=${2:?--to needs a folder} ;;
      --from) from=${2:?--from needs a folder or a URL} ;;
      --version) : "${2:?--version needs a version}" && from=$releases/download/v${2#v} ;;
      -h | --help) usage && return ;;
      *) usage >&2 && fail "unknown argument $1" ;;
    esac
    shift 2
  done
  from=${from%/}
  target=$(platform)

  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' INT TERM
  fetch checksums.txt
  line=$(tr -d '\r' <"$work/checksums.txt" | grep -E -m 1 "^[0-9a-f]{64}  porthole_[0-9A-Za-z.-]+_$target\.tar\.gz\$") ||
    fail "$from/checksums.txt lists no archive for $target"
  archive=${line##* }
  fetch "$archive"
  actual=$(sha256 <"$work/$archive")
  [ "${actual%% *}" = "${line%% *}" ] || fail "$archive does not match its checksum, so nothing was installed; fetch it again"

  tar -xzf "$work/$archive" -C "$work" porthole
  [ ! -d "$to/porthole" ] || fail "$to/porthole is a folder; choose another place with --to"
  # A rename leaves running terminals their old binary.
  { mkdir -p -- "$to" && to=$(CDPATH='' cd -- "$to" && pwd) && cp "$work/porthole" "$to/.porthole.new" &&
    chmod 755 "$to/.porthole.new" && mv -f "$to/.porthole.new" "$to/porthole"; } ||
    fail "could not write to $to; choose another folder with --to"

  printf 'Installed %s\n' "$to/porthole"
  case :$PATH: in
    *:"$to":*) echo "Set up your MCP clients with: porthole install" ;;
    *) printf 'Add %s to your PATH, then set up your MCP clients with: porthole install\n' "$to" ;;
  esac
}

main "$@"
