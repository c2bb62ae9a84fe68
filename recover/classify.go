package recovery

// Class names a clone's condition.
type Class string

// The classes.
const (
	Inactive         Class = "inactive"
	Healthy          Class = "healthy"
	StaleParticipant Class = "stale_participant"
	StaleEnabled     Class = "stale_enabled"
	DamagedMarker    Class = "damaged_marker"
	SessionMismatch  Class = "session_mismatch"
	CopiedClone      Class = "copied_clone"
	DamagedStore     Class = "damaged_store"
	BranchDeleted    Class = "branch_deleted"
	SessionReplaced  Class = "session_replaced"
	BranchRewritten  Class = "branch_rewritten"
)

// Remedy names what repairs a class.
type Remedy string

// The remedies.
const (
	None    Remedy = "none"
	Reset   Remedy = "reset"
	Repair  Remedy = "repair"
	Migrate Remedy = "migrate"
	Rejoin  Remedy = "rejoin"
	Rebuild Remedy = "rebuild"
	Restore Remedy = "restore"
	Adopt   Remedy = "adopt"
)

// Facts are what was found. Those that were not looked into stay false.
type Facts struct {
	Participant Marker
	Enabled     bool
	// Repointed says that the remote's name now leads to another repository.
	Repointed bool
	// Copied says that the markers were made in another folder, which may still be using them.
	Copied          bool
	StoreDamaged    bool
	BranchDeleted   bool
	BranchRewritten bool
	// Replaced says that the branch now holds another session than the one that was joined.
	Replaced bool
}

// Diagnosis is a class with its remedy, and both in words.
type Diagnosis struct {
	Class   Class  `json:"class"`
	Remedy  Remedy `json:"remedy"`
	Finding string `json:"finding"`
	Plan    string `json:"plan"`
}

// Classify names the fault that must be repaired first.
func Classify(f Facts) Diagnosis {
	switch {
	case f.Participant == Absent && !f.Enabled:
		return Diagnosis{Inactive, None, "This clone is not in a session.", ""}
	case f.Participant == Absent:
		return Diagnosis{StaleEnabled, Repair, "This clone is marked as joined, but participant.json is gone.", "Write it again and rejoin, keeping this clone's claims."}
	case f.Participant == Damaged && f.Enabled:
		return Diagnosis{DamagedMarker, Repair, "participant.json cannot be read.", "Write it again and rejoin, keeping this clone's claims."}
	case f.Participant == Damaged:
		return Diagnosis{DamagedMarker, Reset, "participant.json cannot be read, and this clone is not marked as joined.", "Delete it. Any claims that it stood for will expire."}
	case f.Copied:
		return Diagnosis{CopiedClone, Rejoin, "This folder is a copy of another clone, and would act as the same agent.", "Join as an agent of its own. The original keeps its claims."}
	case !f.Enabled:
		return Diagnosis{StaleParticipant, Reset, "A start, join or leave did not finish.", "Deliver what is queued, release this clone's claims, and clear the markers."}
	case f.Repointed:
		return Diagnosis{
			SessionMismatch, Migrate, "The remote now points at another repository than the one this clone joined.",
			"If it is the same repository at a new address, follow it; a fork is refused. Otherwise leave the old session, and join or start the one there.",
		}
	case f.BranchDeleted:
		return Diagnosis{BranchDeleted, Restore, "The state branch has been deleted on the remote.", "Push this clone's last copy as a new branch, without its history."}
	case f.StoreDamaged:
		return Diagnosis{DamagedStore, Rebuild, "The local copy of the state is damaged.", "Fetch it again. Queued messages are kept."}
	case f.Replaced:
		return Diagnosis{
			SessionReplaced, Restore, "The state branch was deleted, and someone has started a new session in its place.",
			"Bring the old session back from this clone's copy, and add the new one's tasks to it. To let the old one go, run `collab join` instead.",
		}
	case f.BranchRewritten:
		return Diagnosis{BranchRewritten, Adopt, "The state branch's history was rewritten on the remote.", "Keep the remote's version, and erase the old one from collab's own store."}
	default:
		return Diagnosis{Healthy, None, "All is well.", ""}
	}
}
