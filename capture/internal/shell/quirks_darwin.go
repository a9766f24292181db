package shell

import (
	"os"

	"golang.org/x/sys/unix"
)

func showsTrueColor() bool {
	version, _ := unix.Sysctl("kern.osproductversion")
	return macShowsTrueColor(version, os.Getenv("PORTHOLE_TERMINAL"))
}
