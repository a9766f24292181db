package doctor

import (
	"os"
	"os/user"
	"regexp"
	"strings"

	"github.com/porthole-mcp/porthole/internal/settings"
)

// identity is what a report for others must not show.
type identity struct{ home, user, host, token string }

func ownIdentity() identity {
	id := identity{home: settings.UserHome(), token: os.Getenv("PORTHOLE_TOKEN")}
	if me, err := user.Current(); err == nil {
		id.user = me.Username[strings.LastIndexByte(me.Username, '\\')+1:] // without a Windows domain
	}
	id.host, _ = os.Hostname()
	return id
}

func (id identity) hide(text string) string {
	if id.token != "" {
		text = strings.ReplaceAll(text, id.token, "<token>")
	}
	// A path may have either slash, or be quoted with doubled ones. A name counts only as a whole word.
	slashes := strings.NewReplacer(`\\`, `[\\/]+`, "/", `[\\/]+`)
	for _, private := range [][2]string{{strings.TrimRight(id.home, `\/`), "~"}, {id.host, "<host>"}, {id.user, "<user>"}} {
		if private[0] != "" {
			pattern := regexp.MustCompile(`(?i)(^|[^\pL\pN<])` + slashes.Replace(regexp.QuoteMeta(private[0])) + `($|[^\pL\pN])`)
			for range 2 { // two in a row share the character between them
				text = pattern.ReplaceAllString(text, "${1}"+private[1]+"${2}")
			}
		}
	}
	return text
}
