package doctor

import (
	"fmt"

	"golang.org/x/sys/windows"
)

func systemVersion() string { return fmt.Sprint("build ", windows.RtlGetVersion().BuildNumber) }
