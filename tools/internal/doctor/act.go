package doctor

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"golang.org/x/term"
)

// actFlag starts this program as the one that a trial runs in each shell, since no other is on every system.
const actFlag = "--act"

// runAct returns the exit code.
func runAct(what string) int {
	switch what {
	case "size":
		cols, rows, _ := term.GetSize(int(os.Stdout.Fd()))
		fmt.Printf("%dx%d\n", cols, rows)
		return 0
	case "serve":
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			fmt.Println(err)
			return 1
		}
		defer listener.Close()
		fmt.Printf("port %d.", listener.Addr().(*net.TCPAddr).Port)
		time.Sleep(4 * shellTime)
		return 0
	}
	fmt.Println("failed")
	return 7
}

func isServed(port int) bool {
	conn, err := net.DialTimeout("tcp", "127.0.0.1:"+strconv.Itoa(port), time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
