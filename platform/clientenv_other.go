//go:build !linux

package platform

func ancestorEnvirons() []Env { return nil }
