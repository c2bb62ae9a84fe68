package testhost

import "os/exec"

func dropRoot(*exec.Cmd, ...string) error { return nil }
