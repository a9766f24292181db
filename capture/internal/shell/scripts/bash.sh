# Porthole's integration for bash 3.2 and later, read in place of ~/.bashrc.
__porthole_mark=$PORTHOLE_MARK
__porthole_file=$PORTHOLE_DIR/command
__porthole_login=${PORTHOLE_LOGIN-}
__porthole_lags=${PORTHOLE_LAGS-}
unset PORTHOLE_MARK PORTHOLE_DIR PORTHOLE_LOGIN PORTHOLE_LAGS

if [[ -n $__porthole_login ]]; then
  [[ -r /etc/profile ]] && . /etc/profile
  for __porthole_profile in ~/.bash_profile ~/.bash_login ~/.profile; do
    if [[ -r $__porthole_profile ]]; then
      . "$__porthole_profile"
      break
    fi
  done
elif [[ -r ~/.bashrc ]]; then
  . ~/.bashrc
fi
[[ -z ${PORTHOLE_PATH_FIRST-} ]] || PATH=$PORTHOLE_PATH_FIRST:$PATH
unset __porthole_login __porthole_profile PORTHOLE_PATH_FIRST

__porthole_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
__porthole_start=$'\e]133;C;'$__porthole_mark$'\e\\'
__porthole_more=$'\e]133;M;'$__porthole_mark$'\a'
# "&& :" keeps $? for the user's hooks without tripping set -e; the redirection hides us from set -x.
__porthole_first='{ __porthole_before && :; } 2>/dev/null'
__porthole_last='{ __porthole_after; } 3>&2 2>/dev/null || builtin eval "$__porthole_borrow"'
__porthole_status= __porthole_expand= __porthole_ready= __porthole_borrowed=

# The ConPTY that comes with Windows sends a mark ahead of the text before it, unless it has had time to paint.
__porthole_pause() { [[ -z $__porthole_lags ]] || /usr/bin/sleep 0.04; }

__porthole_before() {
  __porthole_status=$?
  __porthole_pause
  builtin printf '\e]133;E;%s\e\\' "$__porthole_mark" >/dev/tty
  return "$__porthole_status"
}

__porthole_after() {
  local status=$?
  # Each element of an array gets the command's status; in a string only the first does.
  ((__porthole_version >= 501)) || status=${__porthole_status:-$status}
  __porthole_done D "$status"
  [[ -t 3 ]] || __porthole_borrowed=1
  __porthole_wrap_prompts
  [[ -t 3 ]]
}

__porthole_done() {
  [[ -z $__porthole_expand ]] || set -H
  __porthole_status= __porthole_expand=
  __porthole_hook
  builtin printf '\e]133;P;%s;%s\e\\\e]133;%s;%s;%s\e\\' \
    "$__porthole_mark" "${PWD//[[:cntrl:]]/?}" "$1" "$__porthole_mark" "$2" >/dev/tty
}

# This and the next run at every prompt, because themes and users rewrite what they set.
__porthole_hook() {
  local hooks=${PROMPT_COMMAND-}
  if [[ $hooks != "$__porthole_first"* ]]; then
    hooks=$__porthole_first$'\n'${hooks//"$__porthole_first"/:}
  fi
  if ((__porthole_version >= 501)); then
    PROMPT_COMMAND[0]=$hooks
    [[ ${PROMPT_COMMAND[*]} == *"$__porthole_last"* ]] || PROMPT_COMMAND[1000]=$__porthole_last
  else
    [[ $hooks == *"$__porthole_last" ]] || hooks=${hooks//"$__porthole_last"/:}$'\n'$__porthole_last
    PROMPT_COMMAND=$hooks
  fi
}

# Never from a key binding: while it reads a line, bash points at the prompts' old values.
__porthole_wrap_prompts() {
  local method=eval
  ((__porthole_version < 404)) || [[ ! -o emacs && ! -o vi ]] || method=paste
  [[ $method == eval || -z $__porthole_borrowed ]] || method=file # a subshell would not spring the trap
  __porthole_ready=$'\e]133;B;'$__porthole_mark';'$method$'\a'

  # By name where possible, so that an exported prompt carries no secret into other shells.
  local ready='\[${__porthole_ready-}\]' more='\[${__porthole_more-}\]' start='${__porthole_start-}'
  builtin shopt -q promptvars || ready='\['$__porthole_ready'\]' more='\['$__porthole_more'\]' start=${__porthole_start%\\}'\\'
  [[ -z $__porthole_lags ]] || start='$(__porthole_pause)'$start
  local prompt=${PS1-}
  [[ $prompt == *"$ready" ]] || PS1=${prompt//"$ready"/}$ready
  prompt=${PS2-}
  [[ $prompt == *"$more" ]] || PS2=${prompt//"$more"/}$more
  prompt=${PS0-}
  [[ $prompt == *"$start" ]] || PS0=${prompt//"$start"/}$start
}

# bash writes its prompts and its line editor's echo to standard error. If the user has sent that to a file, we
# borrow it while bash reads a line, and a trap gives it back. Only the top level can do either.
__porthole_borrow='__porthole_trap=$(builtin trap -p DEBUG); exec 252>&2 2>/dev/tty; builtin trap -- "$__porthole_give_back" DEBUG'
__porthole_give_back='[[ ${READLINE_LINE+set}${COMP_LINE+set} || $BASH_COMMAND == __porthole_* || $BASH_COMMAND == : ]] ||
  { exec 2>&252 252>&-; __porthole_borrowed=; builtin trap - DEBUG; builtin eval "$__porthole_trap"; }'

__porthole_key() {
  local status=$?
  if [[ ${PROMPT_COMMAND[*]-} != *"$__porthole_last"* ]]; then
    __porthole_done L "$status"
    builtin printf %s "$__porthole_ready" >/dev/tty
  elif [[ -o histexpand ]]; then
    set +H
    __porthole_expand=1
  fi
}

if ((__porthole_version >= 404)); then
  for __porthole_map in emacs vi-insert vi-command; do
    builtin bind -m $__porthole_map -x '"\C-x\C-^": __porthole_key "$_"'
    builtin bind -m $__porthole_map '"\e[200~": bracketed-paste-begin'
  done 2>/dev/null
  unset __porthole_map
fi

__porthole_read() { __ph=$(<"$__porthole_file") && builtin history -s -- "$__ph" || :; }
__porthole_after_eval() { :; }

__porthole_hook
