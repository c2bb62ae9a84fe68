package worker

import (
	"path/filepath"
	"slices"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

const keptReasons = 1000

// reason is why the persona made a decision. It can give SOUL.md away, so it stays on this machine.
type reason struct {
	Decision string `json:"decision"`
	Why      string `json:"why"`
}

func (s Store) reasonsFile() string { return filepath.Join(string(s), "reasons.json") }

// KeepReason stores a reason under the wording of its flag, which has no id until the remote has it.
func (s Store) KeepReason(decision, why string) error {
	return disk.Update(s.reasonsFile(), func(all *[]reason) {
		kept := append(slices.DeleteFunc(*all, func(r reason) bool { return r.Decision == decision }), reason{decision, why})
		*all = list.Last(kept, keptReasons)
	})
}

// Reason returns what KeepReason stored, if anything.
func (s Store) Reason(decision string) string {
	all := disk.Load[[]reason](s.reasonsFile()) // Without the file, the decision was made elsewhere.
	return list.Find(all, func(r reason) bool { return r.Decision == decision }).Why
}
