package ops

import (
	"errors"
	"io/fs"
	"os"

	"collab/internal/leaf/fault"
)

// Retired is Tick's word that the daemon has no more reason to run.
type Retired struct{ Why string }

func (r *Retired) Error() string { return r.Why }

// retireIfFinal decides what a failure to open the session means for the daemon. Whatever is local
// may pass, such as a file that is being replaced, so it ends the daemon only by lasting.
func (s *Service) retireIfFinal(err error) error {
	now := s.Clock().Uptime
	if s.failingSince == nil {
		s.failingSince = &now
	}
	if s.markers.Left() || fault.Is(err, fault.FormatTooNew) || now-*s.failingSince > idleExit {
		return &Retired{err.Error()}
	}
	return err
}

// knowsItsUsers reports whether the files that tell who is here can be read. Otherwise nobody seems to be.
func (s *Service) knowsItsUsers() bool {
	for _, path := range []string{s.seatsPath(), s.settingsPath()} {
		if _, err := os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false
		}
	}
	return true
}
