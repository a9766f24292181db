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
[ -z "${PORTHOLE_PATH_FIRST-}" ] || PATH=$PORTHOLE_PATH_FIRST:$PATH
unset PORTHOLE_PATH_FIRST

__porthole_done() {
  command printf '\033]133;P;%s;%s\007\033]133;D;%s;%s\007' "$__porthole_mark" "$PWD" "$__porthole_mark" "$1" >/dev/tty
}

# A prompt goes to standard error. If that is a file now, the mark must still reach the terminal, and only that.
__porthole_prompt() {
  [ -t 2 ] || exec >/dev/tty
  command printf '\033]133;%s;%s;eval\007' "$1" "$__porthole_mark"
}

# The guard makes an exported prompt show nothing of ours in other shells.
__porthole_wrap() {
  set -- "${BASH_VERSION:+\\[}"'${__porthole_mark:+$(' ')}'"${BASH_VERSION:+\\]}"
  case ${PS1-} in
  *__porthole_prompt*) ;;
  *) PS1=$1'{ __porthole_done $?; } 2>/dev/null'$2${PS1-}$1'{ set +x; } 2>/dev/null; __porthole_prompt B'$2 ;;
  esac
  case ${PS2-} in
  *__porthole_prompt*) ;;
  *) PS2=${PS2-}$1'{ set +x; } 2>/dev/null; __porthole_prompt M'$2 ;;
  esac
}

# Without this, a syntax error in eval would end the whole line.
__porthole_survive=command
__porthole_read() { __ph=$(command -p cat "$__porthole_file") || :; }
__porthole_after_eval() { __porthole_wrap; }

__porthole_wrap
