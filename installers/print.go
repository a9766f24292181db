package installers

import (
	"github.com/porthole-mcp/porthole/installers/internal/clients"
	"github.com/porthole-mcp/porthole/installers/internal/configfile"
)

// Snippet is a config that holds Porthole's entry and nothing else.
type Snippet struct {
	Client, Path string // empty for the form that most clients take
	Text         string
}

// Print returns what Install would add for each named client, or with none named the common form.
func Print(o Options) ([]Snippet, error) {
	s, err := thisSystem()
	if err != nil {
		return nil, err
	}
	return s.print(o)
}

func (s system) print(o Options) ([]Snippet, error) {
	targets := []target{{Client: clients.Client{Format: configfile.JSON, Key: "mcpServers", Desktop: clients.ByValue}}}
	if len(o.Clients) > 0 {
		var err error
		if targets, err = s.targets(o.Clients, o.Project); err != nil {
			return nil, err
		}
	}
	w, err := s.wish(o)
	if err != nil {
		return nil, err
	}
	var snippets []Snippet
	for _, t := range targets {
		text, err := s.snippet(t.Client, w)
		if err != nil {
			return nil, err
		}
		snippets = append(snippets, Snippet{Client: t.Title, Path: t.path, Text: text})
	}
	return snippets, nil
}

func (s system) snippet(c clients.Client, w wish) (string, error) {
	doc, err := configfile.Parse(nil, c.Format)
	if err != nil {
		return "", err
	}
	err = doc.Set([]string{c.Key, entryName}, s.entry(c, w, nil))
	return string(doc.Bytes()), err
}
