# These two stand around the eval of a command from a file, in bash, zsh and POSIX shells alike.
__ph_load() {
  set -- "$?"
  __ph_status=
  __porthole_read
  # A last line of ours takes the status, or set -e would end the shell over eval's own. It is added only
  # to a command that is complete, which this finds out without running any of it.
  if __porthole_parses; then
    __ph="$__ph

{ __ph_status=\$?; } 2>/dev/null"
  fi
  ${__porthole_lags:+__porthole_pause}
  printf '\033]133;X;%s\007' "$__porthole_mark" >/dev/tty
  return "$1"
} 2>/dev/null

__porthole_parses() {
  ${__porthole_survive-} eval "return 0; { :
$__ph

}"
}

__ph_end() {
  set -- "${__ph_status:-$?}"
  __ph=
  __porthole_after_eval
  return "$1"
} 2>/dev/null
