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
  # After a syntax error zsh keeps the status of an earlier failure.
  [[ -z $__porthole_reported ]] || 2=$(( $2 != 0 ))
  __porthole_print $1 $2
  __porthole_reported=1

  # Themes and users rewrite all of these.
  precmd_functions=(__porthole_precmd ${precmd_functions:#__porthole_(precmd|prompt)} __porthole_prompt)
  preexec_functions=(${preexec_functions:#__porthole_preexec} __porthole_preexec)
  # zsh prints this before any hook runs, so it has to carry the end of the output.
  local end=$'%{\e]133;E;'$__porthole_mark$'\e\\%}' accepted=$'\e]133;S;'$__porthole_mark$'\e\\'
  [[ ${PROMPT_EOL_MARK-} == "$end"* ]] || typeset -g PROMPT_EOL_MARK=$end${PROMPT_EOL_MARK-%B%S%#%s%b}
  [[ ${POSTEDIT-} == *"$accepted" ]] || typeset -g POSTEDIT=${POSTEDIT-}$accepted
}

# This follows the user's own hooks, which may set up the prompt and the line editor.
__porthole_prepare() {
  local open= close=
  [[ ! -o prompt_percent ]] || open='%{' close='%}'
  emulate -L zsh -o no_xtrace
  local ready=$open$'\e]133;B;'$__porthole_mark$';eval\a'$close more=$open$'\e]133;M;'$__porthole_mark$'\a'$close
  PS1=${PS1//$ready/} PS2=${PS2//$more/}
  if [[ ! -o zle ]]; then
    PS1+=$ready PS2+=$more
    return 0
  fi
  zmodload zsh/zle
  emulate zsh -c 'autoload -Uz add-zle-hook-widget' # or its hook fails under the options of ksh
  add-zle-hook-widget line-init __porthole_line_init
  # Ours goes first: a transient prompt's hook returns only once the line is finished.
  local -a hooks
  zstyle -a zle-line-init widgets hooks
  hooks=(${${hooks:#<->:__porthole_line_init}/#0:/1:})
  zstyle zle-line-init widgets 0:__porthole_line_init $hooks
  zle -N __porthole_load
  zle -N __porthole_tell
  local map
  for map in main emacs viins vicmd; do bindkey -M $map '\e[24;6~' __porthole_load '\e[23;6~' __porthole_tell; done
}

__porthole_precmd() { { __porthole_done D $?; __porthole_read_as_usual } 2>/dev/null }

__porthole_prompt() { __porthole_prepare 2>/dev/null }

__porthole_first_prompt() {
  [[ -z ${PORTHOLE_PATH_FIRST-} ]] || PATH=$PORTHOLE_PATH_FIRST:$PATH
  unset PORTHOLE_PATH_FIRST
  __porthole_precmd
  __porthole_prompt
}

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
  if [[ $CONTEXT == start ]]; then
    [[ -n $__porthole_reported ]] || __porthole_done L $code
    __porthole_print B key
  elif [[ $CONTEXT == cont ]]; then
    __porthole_print M
  fi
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

__porthole_tell() { __porthole_print N "${BUFFER:+text}${PREBUFFER:+text}" }

__porthole_read() { __ph=$(<"$__porthole_file") || : }
__porthole_after_eval() { : }

[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || source "${ZDOTDIR-$HOME}/.zshenv"
# A timer runs before the first prompt, whatever the rc files do to the hooks.
{ zmodload zsh/sched && sched +0 __porthole_first_prompt } 2>/dev/null || precmd_functions+=(__porthole_first_prompt)
