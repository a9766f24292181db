package main

import (
	"crypto/sha512"
	"encoding/base64"
	"strings"
	"testing"
)

func TestAPackageMustMatchItsChecksum(t *testing.T) {
	r := &release{artifacts: map[string][]byte{}}
	if err := r.tarball("p", []file{{name: "package/a", data: []byte("x")}}); err != nil {
		t.Fatal(err)
	}
	sum := sha512.Sum512(r.artifacts["p"])
	if members, err := unpack(r.artifacts["p"], "sha512-"+base64.StdEncoding.EncodeToString(sum[:])); string(members["package/a"]) != "x" {
		t.Errorf("got %q, %v", members, err)
	}
	if _, err := unpack(r.artifacts["p"], conptyChecksum); err == nil || !strings.Contains(err.Error(), "should be "+conptyChecksum) {
		t.Errorf("another package gave %v", err)
	}
}
