package webui

import (
	"context"
	"fmt"
	"net/url"

	"github.com/porthole-mcp/porthole/internal/access"
	"github.com/porthole-mcp/porthole/internal/settings"
)

// Link returns an address that lets a person in to one terminal's page, or to the list for "".
func (a Address) Link(s settings.Settings, terminalID string) (string, error) {
	ticket, err := access.NewKeys(s).Ticket()
	return a.link(terminalID, ticket), err
}

// Browse has openBrowser show that page, with a ticket that works once.
func (a Address) Browse(ctx context.Context, s settings.Settings, terminalID string, openBrowser func(ctx context.Context, url string) error) error {
	ticket, err := access.NewKeys(s).OneTimeTicket()
	if err != nil {
		return err
	}
	return openBrowser(ctx, a.link(terminalID, ticket))
}

// link has the ticket in the fragment, which no request carries.
func (a Address) link(terminalID, ticket string) string {
	path := "/"
	if terminalID != "" {
		path = "/terminal/" + url.PathEscape(terminalID)
	}
	return a.URL + path + "#ticket=" + ticket
}

// LinkAdvice is a sentence to go with a link.
func LinkAdvice() string {
	return fmt.Sprintf("The link works for %.0f minutes; `porthole web` prints a new one.", access.TicketLife.Minutes())
}
