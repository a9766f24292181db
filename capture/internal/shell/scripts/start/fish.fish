# How the terminal's own fish starts. This is read after the user's configuration.
set -g __porthole_mark $PORTHOLE_MARK
set -g __porthole_file $PORTHOLE_DIR/command
set -g __porthole_keeps $PORTHOLE_HISTORY
set -q PORTHOLE_PATH_FIRST[1]; and set -gx PATH (string split -n : -- $PORTHOLE_PATH_FIRST) $PATH
test "$TMUX" = porthole; and set -e TMUX
set -e PORTHOLE_MARK PORTHOLE_DIR PORTHOLE_LOGIN PORTHOLE_HISTORY PORTHOLE_PATH_FIRST

function __porthole_fetch
    set -g __porthole_command (string collect <$__porthole_file)
end
