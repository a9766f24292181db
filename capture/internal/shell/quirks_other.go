//go:build !darwin

package shell

func showsTrueColor() bool { return true }
