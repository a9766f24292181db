# Porthole's start and hooks for xonsh. This is read after the user's own files.
def __porthole_hook(env):
    import re, sys
    secret, file = env.pop("PORTHOLE_MARK"), env.pop("PORTHOLE_DIR") + "/command"
    env["XONSHRC"] = env["XONSHRC"][:-1]
    for name in "PORTHOLE_LOGIN", "PORTHOLE_HISTORY", "PORTHOLE_PATH_FIRST":
        env.pop(name, None)
    codes = []

    def mark(kind, value=""):
        text = re.sub(r"[\x00-\x1f\x7f]", " ", str(value))
        print(f"\x1b]133;{kind};{secret};{text}\x1b\\", end="", file=sys.__stdout__, flush=True)

    @events.on_transform_command
    def load(cmd, **_):
        if cmd.strip() != "__porthole":
            return cmd
        with open(file, encoding="utf-8") as source:
            command = source.read()
        print(command, flush=True)
        mark("C")
        codes.append(1)  # stands after a syntax error, of which no event tells
        return command + "\n\n"

    @events.on_precommand
    def start(cmd, **_):
        mark("T", cmd[:300])
        mark("C")

    @events.on_postcommand
    def end(rtn, **_):
        codes.append(rtn or 0)

    @events.on_pre_prompt
    def prompt(**_):
        if __xonsh__.shell.shell.need_more_lines:
            return mark("M")
        mark("P", env["PWD"])
        mark("D", codes[-1] if codes else "")
        codes.clear()
        mark("B", "word")


__porthole_hook(__xonsh__.env)
del __porthole_hook
