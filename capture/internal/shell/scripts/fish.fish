# Porthole's integration for fish, read after the user's configuration.
set -g __porthole_mark $PORTHOLE_MARK
set -g __porthole_file $PORTHOLE_DIR/command
set -q PORTHOLE_PATH_FIRST[1]; and set -gx PATH (string split -n : -- $PORTHOLE_PATH_FIRST) $PATH
set -e PORTHOLE_MARK PORTHOLE_DIR PORTHOLE_LOGIN PORTHOLE_PATH_FIRST

function __porthole_print -a kind value
    printf '\e]133;%s;%s;%s\e\\\\' $kind $__porthole_mark "$value"
end

function __porthole_clean
    string sub -l 300 -- (string replace -ra '[[:cntrl:]]' ' ' -- "$argv")
end

function __porthole_preexec --on-event fish_preexec
    __porthole_print T (__porthole_clean $argv)
    __porthole_print C
end

function __porthole_postexec --on-event fish_postexec
    set -g __porthole_status $status
    __porthole_print E
end

# The end waits for the prompt, which `exit` never reaches.
# This also ends a line that ran nothing: an empty one, or one cancelled with Ctrl-C.
function __porthole_prompt --on-event fish_prompt --on-event fish_cancel
    __porthole_print P (string replace -ra '[[:cntrl:]]' '?' -- $PWD)
    __porthole_print L $__porthole_status
    set -e __porthole_status
    __porthole_print B key
end

# fish would keep a line with a syntax error in its editor, where it blocks the next command, and draw
# that line over its own complaint. source makes the same complaint, and runs none of the command.
function __porthole_reject
    commandline -r ''
    string replace -ra '[^[:print:]\t]' ' ' <$__porthole_file | string collect
    __porthole_print C
    source <$__porthole_file
    set -g __porthole_status $status
    __porthole_print E
    commandline -f execute
end

function __porthole_load
    if string length -q -- (commandline)
        __porthole_print R
        return
    end
    commandline -r -- (string collect <$__porthole_file)
    commandline --is-valid
    if test $status -eq 1
        __porthole_reject
    else
        commandline -f execute
    end
end

function __porthole_tell
    __porthole_print N (string length -q -- (commandline); and echo text)
end

set -l keys ctrl-shift-f12 ctrl-shift-f11
string match -q '3.*' $version; and set keys \e'[24;6~' \e'[23;6~'
for mode in default insert
    bind -M $mode $keys[1] __porthole_load
    bind -M $mode $keys[2] __porthole_tell
end
