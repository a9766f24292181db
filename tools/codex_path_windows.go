package tools

import "context"

// envToFind has nothing to add: on Windows a terminal's PATH is completed from the user's account.
func (*Service) envToFind(context.Context, string, string) map[string]string { return nil }
