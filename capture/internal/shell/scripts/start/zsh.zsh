# How the terminal's own zsh starts. This is read as .zshenv, and gives ZDOTDIR back at once, so zsh itself
# reads the user's other files.
typeset -g __porthole_mark=$PORTHOLE_MARK __porthole_file=$PORTHOLE_DIR/command __porthole_keeps=${PORTHOLE_HISTORY-}
if (( ${+PORTHOLE_USER_VALUE} )); then ZDOTDIR=$PORTHOLE_USER_VALUE; else unset ZDOTDIR; fi
unset PORTHOLE_MARK PORTHOLE_DIR PORTHOLE_LOGIN PORTHOLE_HISTORY PORTHOLE_USER_VALUE

__porthole_read() { __ph=$(<"$__porthole_file") || : }
__porthole_fetch() { __porthole_read }

__porthole_first_prompt() {
  [[ -z ${PORTHOLE_PATH_FIRST-} ]] || PATH=$PORTHOLE_PATH_FIRST:$PATH
  [[ ${TMUX-} != porthole ]] || unset TMUX
  unset PORTHOLE_PATH_FIRST
  __porthole_precmd
  __porthole_prompt
}

[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || source "${ZDOTDIR-$HOME}/.zshenv"
# A timer runs before the first prompt, whatever the rc files do to the hooks.
{ zmodload zsh/sched && sched +0 __porthole_first_prompt } 2>/dev/null || precmd_functions+=(__porthole_first_prompt)
