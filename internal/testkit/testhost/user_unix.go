//go:build unix

package testhost

import (
	"os"
	"os/exec"
	"syscall"
)

// dropRoot makes cmd run as nobody, who is given the paths, if this process is root.
func dropRoot(cmd *exec.Cmd, paths ...string) error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	for _, path := range paths {
		if err := os.Chown(path, nobody, nobody); err != nil {
			return err
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return nil
}
