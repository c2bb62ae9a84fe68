package claims

import (
	"errors"
	"slices"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const reservationsDir = "reservations"

// MaxReserved is how many globs one agent may hold.
const MaxReserved = 500

// reservationFile is the record reservations/<agent>.yaml.
type reservationFile struct {
	Holder string `yaml:"holder"`
	Clone  string `yaml:"clone,omitempty"`
	// Lease is for the paths without a task. The others stand and fall with their task's claim.
	lease.Lease `yaml:",inline"`
	Paths       []reservedPath `yaml:"paths"`
	Unknown     tree.Unknown   `yaml:",inline"`
}

type reservedPath struct {
	Glob    string       `yaml:"glob"`
	Task    string       `yaml:"task,omitempty"`
	Unknown tree.Unknown `yaml:",inline"`

	parsed Glob
}

func (p reservedPath) isFor(task string) bool { return p.Task != "" && Key(p.Task) == Key(task) }

func reservationPath(agent string) string { return reservationsDir + "/" + agent + ".yaml" }

func (f *reservationFile) Validate(file string) (err error) {
	if file != reservationPath(f.Holder) {
		return errors.New("its holder does not match its name")
	}
	if len(f.Paths) > MaxReserved {
		return errors.New("it has too many paths")
	}
	for i := range f.Paths {
		if f.Paths[i].parsed, err = ParseGlob(f.Paths[i].Glob); err != nil {
			return err
		}
	}
	return nil
}

// reservationsOf returns a copy of an agent's record, or an empty one.
func reservationsOf(v *tree.View, agent string) reservationFile {
	stored := tree.Load[reservationFile](v, reservationPath(agent)).Value
	if stored == nil {
		return reservationFile{Holder: agent}
	}
	file := *stored
	file.Paths = slices.Clone(file.Paths)
	return file
}

func (f *reservationFile) save(tx *tree.Tx) {
	if len(f.Paths) == 0 {
		tx.Delete(reservationPath(f.Holder))
		return
	}
	tree.Save(tx, reservationPath(f.Holder), f)
}

// dropReserved ends those of an agent's reservations that ends picks, and returns their globs.
func dropReserved(tx *tree.Tx, agent string, ends func(reservedPath) bool) []string {
	file := reservationsOf(&tx.View, agent)
	dropped := list.Map(list.Keep(file.Paths, ends), func(path reservedPath) string { return path.Glob })
	file.Paths = slices.DeleteFunc(file.Paths, ends)
	if len(dropped) > 0 {
		file.save(tx)
	}
	return dropped
}

// Reservation is one glob that an agent holds.
type Reservation struct {
	Glob   Glob
	Holder string
	Clone  string
	// Task is empty if it lasts for as long as the agent does.
	Task string
	// InReview says that the task is in review, where a reservation needs no lease.
	InReview bool
	lease.Lease
}

// Describe says who holds it and how the lease stands: "ben/api for T4 (renewed 40s ago, 9m left)".
func (r Reservation) Describe(now lease.Now) string {
	who := text.Line(r.Holder+text.Optional(" for %s", r.Task), 160)
	if r.InReview {
		return who + " (in review)"
	}
	return who + " (" + r.Lease.Describe(now) + ")"
}

// Reservations is a list of them.
type Reservations []Reservation

// Reserved returns every reservation, expired or not. It reads no task but those in review.
func Reserved(v *tree.View) Reservations {
	var all Reservations
	for _, file := range tree.Sound[reservationFile](v, reservationsDir) {
		for _, path := range file.Paths {
			held := Reservation{Glob: path.parsed, Holder: file.Holder, Clone: file.Clone, Task: path.Task, Lease: file.Lease}
			if path.Task != "" {
				claim := readClaims(v).byKey[Key(path.Task)].Value
				switch {
				case claim != nil && claim.Holder == file.Holder:
					held.Clone, held.Lease = claim.Clone, claim.Lease
				case inReviewBy(v, path.Task, file.Holder):
					held.InReview = true
				default:
					continue
				}
			}
			all = append(all, held)
		}
	}
	return all
}

// BrokenReservations names the records that were set aside.
func BrokenReservations(v *tree.View) []tree.Broken {
	return tree.SetAside[reservationFile](v, reservationsDir)
}

// Against keeps those that stand in an agent's way: others', and not certainly expired.
func (rs Reservations) Against(agent string, now lease.Now) Reservations {
	return list.Keep(rs, func(r Reservation) bool { return r.Holder != agent && r.Standing(now) != lease.Expired })
}

// Covering returns the reservation that covers a path, or nil.
func (rs Reservations) Covering(path string) *Reservation {
	folded := foldPath(path)
	if at := slices.IndexFunc(rs, func(r Reservation) bool { return r.Glob.matchFolded(folded) }); at >= 0 {
		return &rs[at]
	}
	return nil
}

// InTheWayOf reports whether any overlaps the paths that a task is likely to touch.
func (rs Reservations) InTheWayOf(task *Task) bool {
	return len(rs) > 0 && task.AnyPath(func(glob Glob) bool {
		return slices.ContainsFunc(rs, func(r Reservation) bool { return r.Glob.Overlaps(glob) })
	})
}

// Reserve gives an actor all of the globs or none, for a task that it holds or for no task. It
// returns the reservations that had to go: expired ones, or any if terms.Steal is set.
func Reserve(tx *tree.Tx, now lease.Now, actor Actor, task string, globs []Glob, terms Terms) (Reservations, error) {
	file := reservationsOf(&tx.View, actor.Agent)
	for _, glob := range globs {
		file.put(reservedPath{Glob: glob.String(), Task: task})
		if len(file.Paths) > MaxReserved {
			return nil, TooManyReserved()
		}
	}
	var displaced Reservations
	for _, held := range Reserved(&tx.View) {
		if held.Holder == actor.Agent {
			continue
		}
		at := slices.IndexFunc(globs, held.Glob.Overlaps)
		if at < 0 {
			continue
		}
		if held.Standing(now) != lease.Expired && !terms.Steal {
			return nil, held.refuse(globs[at], now)
		}
		displaced = append(displaced, held)
	}
	// An expired lease may yet renew itself, so what is taken from it must go for good.
	for _, lost := range displaced {
		dropReserved(tx, lost.Holder, func(path reservedPath) bool { return path.Glob == lost.Glob.String() })
	}
	file.Clone, file.Lease = actor.Clone, now.Stamp(terms.TTL)
	file.save(tx)
	return displaced, nil
}

// TooManyReserved is the error for going over MaxReserved.
func TooManyReserved() error {
	return fault.New(fault.TooLarge, "An agent can hold at most %d paths or globs.", MaxReserved).
		WithHint("Reserve their folder, or quote the glob so that your shell does not expand it.")
}

func (f *reservationFile) put(path reservedPath) {
	if at := slices.IndexFunc(f.Paths, func(old reservedPath) bool { return strings.EqualFold(old.Glob, path.Glob) }); at >= 0 {
		f.Paths[at].Task = path.Task
		return
	}
	f.Paths = append(f.Paths, path)
}

func (r Reservation) refuse(wanted Glob, now lease.Now) error {
	what := wanted.String() + " is"
	if wanted.String() != r.Glob.String() {
		what = wanted.String() + " overlaps " + r.Glob.String() + ", which is"
	}
	refusal := fault.New(fault.Reserved, "%s reserved by %s. Nothing was reserved.", what, r.Describe(now))
	if r.Standing(now) == lease.PossiblyExpired {
		return refusal.WithHint("The clocks cannot be compared, so the lease may still stand. To take the paths now: collab reserve %s --steal", text.ShellWord(wanted.String()))
	}
	return refusal.WithHint("Reserve less, or ask: collab send %s %s", text.ShellWord(r.Holder), text.ShellWord("can I have "+wanted.String()+"?"))
}

// Unreserve ends the agent's reservations that are, or lie wholly inside, one of the globs.
func Unreserve(tx *tree.Tx, agent string, globs []Glob) []string {
	return dropReserved(tx, agent, func(path reservedPath) bool {
		return slices.ContainsFunc(globs, func(glob Glob) bool { return glob.includes(path.parsed) })
	})
}

// UnreserveAll ends all of an agent's reservations.
func UnreserveAll(tx *tree.Tx, agent string) []string {
	return dropReserved(tx, agent, func(reservedPath) bool { return true })
}

// EndReservations follows the end of a claim, once that is stored. What was reserved for the task
// passes to heir, if one is named, and otherwise ends. So does what the holder reserved for no task,
// if this was its last. What is reserved for a task in review stays.
func EndReservations(tx *tree.Tx, ended *Claim, heir string) {
	forTask := func(path reservedPath) bool { return path.isFor(ended.Task) }
	if heir != "" {
		globs := dropReserved(tx, ended.Holder, forTask)
		// What the former holder keeps must not come to overlap another agent's.
		kept, file := reservationsOf(&tx.View, ended.Holder).Paths, reservationsOf(&tx.View, heir)
		for _, glob := range globs {
			parsed, _ := ParseGlob(glob) // It was valid when it was read.
			if len(file.Paths) < MaxReserved && !slices.ContainsFunc(kept, func(path reservedPath) bool { return path.parsed.Overlaps(parsed) }) {
				file.put(reservedPath{Glob: glob, Task: ended.Task})
			}
		}
		if len(globs) > 0 {
			file.save(tx)
		}
	}
	idle := !slices.ContainsFunc(All(&tx.View), func(claim *Claim) bool { return claim.Holder == ended.Holder })
	dropReserved(tx, ended.Holder, func(path reservedPath) bool {
		return (idle || forTask(path)) && !inReviewBy(&tx.View, path.Task, ended.Holder)
	})
}

// RenewReservations stamps anew what an actor has reserved for no task.
func RenewReservations(tx *tree.Tx, now lease.Now, actor Actor, ttl time.Duration) {
	file := reservationsOf(&tx.View, actor.Agent)
	if slices.ContainsFunc(file.Paths, func(path reservedPath) bool { return path.Task == "" }) {
		file.Clone, file.Lease = actor.Clone, now.Stamp(ttl)
		file.save(tx)
	}
}
