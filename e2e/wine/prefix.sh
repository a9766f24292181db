#!/bin/sh
# Makes the Wine prefix that $WINEPREFIX names, fit to run Porthole.
set -eu
cd "$(dirname "$0")/../.."
: "${WINEPREFIX:?}"
windows="$WINEPREFIX/drive_c/windows"

DISPLAY='' e2e/wine/run wineboot -i >/dev/null 2>&1
DISPLAY='' e2e/wine/run winecfg -v win10 >/dev/null 2>&1
wineserver -w

# Go takes its random numbers from a library that Wine 8 lacks.
if [ ! -e "$windows/system32/bcryptprimitives.dll" ]; then
	printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$WINEPREFIX/forward.def"
	ld -m i386pep --dll -e 0 -o "$windows/system32/bcryptprimitives.dll" "$WINEPREFIX/forward.def"
fi

# Wine's powershell.exe is an empty stub, and would be chosen as the shell.
rm -rf "$windows/system32/WindowsPowerShell"

# os.RemoveAll does not know Wine 8's way of declining a POSIX delete. Programs built with
# -overlay $WINEPREFIX/overlay.json use the older call that Go keeps for FAT drives.
deleting="$(go env GOROOT)/src/internal/syscall/windows/at_windows.go"
sed 's/^var TestDeleteatFallback bool$/& = true/' "$deleting" >"$WINEPREFIX/at_windows.go"
printf '{"Replace": {"%s": "%s"}}\n' "$deleting" "$WINEPREFIX/at_windows.go" >"$WINEPREFIX/overlay.json"

# WINEPATH puts this folder first on the PATH.
GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go build -o "$WINEPREFIX/drive_c/launcher/cmd.exe" ./e2e/wine/launcher
