# Porthole's integration for zsh, read as .zshenv. It gives ZDOTDIR back at once, so zsh itself reads
# the user's other files.
typeset -g __porthole_mark=$PORTHOLE_MARK __porthole_file=$PORTHOLE_DIR/command __porthole_reported= __porthole_undo=
if (( ${+PORTHOLE_USER_VALUE} )); then ZDOTDIR=$PORTHOLE_USER_VALUE; else unset ZDOTDIR; fi
unset PORTHOLE_MARK PORTHOLE_DIR PORTHOLE_LOGIN PORTHOLE_USER_VALUE

__porthole_print() { builtin print -rn -- $'\e]133;'"$1;$__porthole_mark;${2-}"$'\e\\' >/dev/tty }

# A loaded line is read as a script would be: with comments, and without history expansion. These two
# run outside "emulate -L", which would undo a change of options.
__porthole_read_as_script() {
  [[ -o interactive_comments ]] || { setopt interactive_comments; __porthole_undo+='unsetopt interactive_comments;' }
  # It is too late for the option: zsh has looked at that before the line editor started.
  __porthole_undo+="histchars=${(q)histchars};"
  histchars=$'\1\2#'
}

__porthole_read_as_usual() {
  eval "$__porthole_undo"
  __porthole_undo=
}

__porthole_done() {
  emulate -L zsh -o no_xtrace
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

__porthole_precmd() { { __porthole_done D $?; __porthole_read_as_usual } 2>/dev/null }

__porthole_preexec() { { __porthole_read_as_usual; __porthole_start "$1" } 2>/dev/null }

__porthole_start() {
  emulate -L zsh -o no_xtrace
  __porthole_reported=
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
  if [[ -n ${BUFFER-}${PREBUFFER-} ]]; then
    __porthole_print R
  else
    BUFFER=$(<"$__porthole_file")
    __porthole_read_as_script
    zle .accept-line
  fi
}

[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || source "${ZDOTDIR-$HOME}/.zshenv"
# A timer runs before the first prompt, whatever the rc files do to the hooks.
{ zmodload zsh/sched && sched +0 __porthole_precmd } 2>/dev/null || precmd_functions+=(__porthole_precmd)
