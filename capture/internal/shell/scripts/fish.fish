# Porthole's integration for fish, read after the user's configuration.
set -g __porthole_mark $PORTHOLE_MARK
set -g __porthole_file $PORTHOLE_DIR/command
set -e PORTHOLE_MARK PORTHOLE_DIR PORTHOLE_LOGIN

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

# fish keeps a line with a syntax error in its editor, where it would block the next command.
function __porthole_error --on-event fish_posterror
    if set -q __porthole_loaded
        set -e __porthole_loaded
        __porthole_print D
        commandline -r ''
        __porthole_print B key
    end
end

function __porthole_load
    if string length -q -- (commandline)
        __porthole_print R
        return
    end
    commandline -r -- (string collect <$__porthole_file)
    set -e __porthole_loaded
    commandline --is-valid
    test $status -ne 1; or set -g __porthole_loaded
    commandline -f execute
end

set -l key ctrl-shift-f12
string match -q '3.*' $version; and set key \e'[24;6~'
for mode in default insert
    bind -M $mode $key __porthole_load
end
