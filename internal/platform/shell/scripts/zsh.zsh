# Porthole's integration for zsh, read as .zshenv. It gives ZDOTDIR back at once, so zsh itself reads
# the user's other files.
typeset -g __porthole_mark=$PORTHOLE_MARK __porthole_file=$PORTHOLE_DIR/command __porthole_reported= __porthole_histchars=
if (( ${+PORTHOLE_USER_VALUE} )); then ZDOTDIR=$PORTHOLE_USER_VALUE; else unset ZDOTDIR; fi
unset PORTHOLE_MARK PORTHOLE_DIR PORTHOLE_LOGIN PORTHOLE_USER_VALUE

__porthole_print() { builtin print -rn -- $'\e]133;'"$1;$__porthole_mark;${2-}"$'\e\\' >/dev/tty }

__porthole_restore_history() {
  [[ -z $__porthole_histchars ]] || histchars=$__porthole_histchars __porthole_histchars=
}

__porthole_done() {
  emulate -L zsh -o no_xtrace
  __porthole_restore_history
  __porthole_print P "${PWD//[[:cntrl:]]/?}"
  __porthole_print $1 $2
  __porthole_reported=1

  # Themes and users rewrite all of these.
  precmd_functions=(__porthole_precmd ${precmd_functions:#__porthole_precmd})
  preexec_functions=(${preexec_functions:#__porthole_preexec} __porthole_preexec)
  # zsh prints this before any hook runs, so it has to carry the end of the output.
  local end=$'%{\e]133;E;'$__porthole_mark$'\e\\%}'
  [[ ${PROMPT_EOL_MARK-} == "$end"* ]] || typeset -g PROMPT_EOL_MARK=$end${PROMPT_EOL_MARK-%B%S%#%s%b}
  zmodload zsh/zle
  autoload -Uz add-zle-hook-widget
  add-zle-hook-widget line-init __porthole_line_init
  zle -N __porthole_load
  local map
  for map in main emacs viins vicmd; do bindkey -M $map '\e[24;6~' __porthole_load; done
}

__porthole_precmd() { { __porthole_done D $? } 2>/dev/null }

__porthole_preexec() {
  emulate -L zsh -o no_xtrace
  __porthole_reported=
  __porthole_restore_history
  __porthole_print T "${${1[1,300]}//[[:cntrl:]]/ }"
  __porthole_print C
}

__porthole_line_init() {
  local code=$?
  emulate -L zsh -o no_xtrace
  [[ $CONTEXT == start ]] || return 0
  [[ -n $__porthole_reported ]] || __porthole_done L $code
  __porthole_print B key
}

__porthole_load() {
  emulate -L zsh -o no_xtrace
  if [[ -n $BUFFER$PREBUFFER ]]; then
    __porthole_print R
  else
    BUFFER=$(<$__porthole_file)
    # History expansion is off for this line alone.
    [[ $BUFFER != *[\!^]* ]] || __porthole_histchars=$histchars histchars=$'\1\2'$histchars[3]
    zle .accept-line
  fi
}

[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || source "${ZDOTDIR-$HOME}/.zshenv"
# A timer runs before the first prompt, whatever the rc files do to the hooks.
{ zmodload zsh/sched && sched +0 __porthole_precmd } 2>/dev/null || precmd_functions+=(__porthole_precmd)
