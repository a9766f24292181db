package shell

import (
	"strings"
	"testing"
)

func TestTheStrongestExecutionPolicyDecidesTheAdvice(t *testing.T) {
	for policy, want := range map[executionPolicy]string{
		{}:                        "Set-ExecutionPolicy",
		{machine: "RemoteSigned"}: "",
		{user: "Undefined", machine: "unrestricted"}:        "",
		{user: "AllSigned", machine: "RemoteSigned"}:        "Set-ExecutionPolicy",
		{process: "Bypass", user: "Restricted"}:             "",
		{process: "Restricted", user: "Bypass"}:             "PSExecutionPolicyPreference",
		{userGroup: "Restricted", process: "Bypass"}:        "Group Policy",
		{machineGroup: "RemoteSigned", userGroup: "Unread"}: "",
	} {
		if got := policy.caveat(); !strings.Contains(got, want) || strings.Contains(got, "npm.cmd") != (want != "") {
			t.Errorf("%+v gave %q, want %q", policy, got, want)
		}
	}
}
