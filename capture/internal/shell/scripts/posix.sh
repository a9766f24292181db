# Porthole's integration for dash and other POSIX shells, read as ENV. Their only hook is the prompt.
__porthole_mark=$PORTHOLE_MARK
__porthole_file=$PORTHOLE_DIR/command
if [ -n "${PORTHOLE_USER_VALUE+set}" ]; then ENV=$PORTHOLE_USER_VALUE; else unset ENV; fi
__porthole_login=${PORTHOLE_LOGIN-}
unset PORTHOLE_MARK PORTHOLE_DIR PORTHOLE_LOGIN PORTHOLE_USER_VALUE

if [ -n "$__porthole_login" ]; then
  [ ! -r /etc/profile ] || . /etc/profile
  [ ! -r "$HOME/.profile" ] || . "$HOME/.profile"
fi
[ ! -r "${ENV-}" ] || . "$ENV"

__porthole_open=$(printf '\033]133;')
__porthole_close=$(printf '\007')
__porthole_at_prompt="${__porthole_open}P;$__porthole_mark;"
__porthole_done="$__porthole_close${__porthole_open}D;$__porthole_mark;"
__porthole_ready="${__porthole_open}B;$__porthole_mark;eval$__porthole_close"

# The marks go in by name, so that an exported prompt shows nothing in other shells.
__porthole_wrap() {
  set -- "$?" "${BASH_VERSION:+\\[}" "${BASH_VERSION:+\\]}"
  case ${PS1-} in
  *__porthole_ready*) ;;
  *) PS1=$2'${__porthole_done:+$__porthole_at_prompt$PWD$__porthole_done$?$__porthole_close}'$3${PS1-}$2'${__porthole_ready-}'$3 ;;
  esac
  return "$1"
}
__ph='command eval "$(command -p cat "$__porthole_file")"; __porthole_wrap && :'
__porthole_wrap
