package claims

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
)

const claimsDir = "claims"

// Actor is an agent on one clone.
type Actor struct {
	Agent string
	Clone string
}

// Claim is the record claims/<task>.yaml, which exists only while the task is held.
type Claim struct {
	Task       string    `yaml:"task"`
	Holder     string    `yaml:"holder"`
	Generation int       `yaml:"generation"`
	Clone      string    `yaml:"clone,omitempty"`
	ClaimedAt  time.Time `yaml:"claimed_at,omitempty"`
	// HandedBy is the agent that passed the task on, if one did.
	HandedBy    string `yaml:"handed_by,omitempty"`
	lease.Lease `yaml:",inline"`
	Unknown     tree.Unknown `yaml:",inline"`

	path string
}

// Validate checks a decoded claim.
func (c *Claim) Validate(file string) error {
	c.path, c.Task = file, cmp.Or(c.Task, tree.Stem(file))
	if Key(c.Task) != Key(tree.Stem(file)) {
		return fmt.Errorf("its task %q does not match its name", c.Task)
	}
	c.Holder = strings.ToLower(strings.TrimPrefix(c.Holder, "@"))
	if c.Holder == "" {
		return errors.New("it has no holder")
	}
	return nil
}

// HeldBy reports whether the claim is the actor's. One written by hand names no clone.
func (c *Claim) HeldBy(actor Actor) bool {
	return c != nil && c.Holder == actor.Agent && (c.Clone == actor.Clone || c.Clone == "")
}

func (c *Claim) save(tx *tree.Tx) {
	c.path = cmp.Or(c.path, claimsDir+"/"+c.Task+".yaml")
	tree.Save(tx, c.path, c)
}

type claimIndex struct {
	all []*Claim
	// byKey has each task's record, even if that cannot be read.
	byKey  map[string]tree.Record[Claim]
	broken []tree.Broken
}

func readClaims(v *tree.View) *claimIndex {
	return tree.Derive(v, claimsDir, func() *claimIndex {
		index := &claimIndex{byKey: map[string]tree.Record[Claim]{}}
		for _, record := range tree.LoadAll[Claim](v, claimsDir) {
			key := Key(tree.Stem(record.Path))
			if _, repeated := index.byKey[key]; repeated {
				index.broken = append(index.broken, tree.Broken{Path: record.Path, Reason: "another file claims the same task"})
				continue
			}
			index.byKey[key] = record
			if record.Err != nil {
				index.broken = append(index.broken, record.Broken())
			} else {
				index.all = append(index.all, record.Value)
			}
		}
		slices.SortFunc(index.all, func(a, b *Claim) int { return CompareIDs(a.Task, b.Task) })
		return index
	})
}

// All returns every readable claim, without reading any task.
func All(v *tree.View) []*Claim { return readClaims(v).all }

// HeldBy returns an actor's claims, without reading any task.
func HeldBy(v *tree.View, actor Actor) []*Claim {
	return list.Keep(All(v), func(claim *Claim) bool { return claim.HeldBy(actor) })
}

// Terms are the conditions of a claim.
type Terms struct {
	TTL   time.Duration
	Steal bool
	// Floor is the lowest generation that may be given out in this epoch of the branch.
	Floor    int
	HandedBy string
}

// Grant is a claim that was just made.
type Grant struct {
	Task  *Task
	Claim *Claim
	// Previous is whoever held the task last, if anyone else did.
	Previous string
	// Displaced is the claim that this one replaced, if one still stood.
	Displaced *Claim
	// Renewed says that the actor already held the task.
	Renewed bool
}

// Take claims a task for an actor, or renews the claim that it has.
func Take(tx *tree.Tx, now lease.Now, actor Actor, id string, terms Terms) (Grant, error) {
	board := Read(&tx.View, now)
	task, err := board.Task(id)
	if err != nil {
		return Grant{}, err
	}
	if !task.Open() {
		return Grant{}, finished(task)
	}
	if held := board.Claim(id); held.HeldBy(actor) {
		renewed := *held
		renewed.Lease, renewed.Clone = now.Stamp(terms.TTL), actor.Clone
		renewed.save(tx)
		return Grant{Task: task, Claim: &renewed, Renewed: true}, nil
	}
	if board.taken(task.key) && !terms.Steal {
		return Grant{}, board.heldByAnother(task, actor)
	}
	if blockers := board.Blockers(task); len(blockers) > 0 && !board.taken(task.key) {
		return Grant{}, fault.New(fault.Blocked, "%s waits for %s.", task.ID, board.describe(blockers)).WithHint("%s.", board.suggestNext())
	}
	return HandOver(tx, now, task, actor, terms), nil
}

// HandOver gives a task to an actor under a new generation. It checks nothing: call Fence first.
func HandOver(tx *tree.Tx, now lease.Now, task *Task, to Actor, terms Terms) Grant {
	board := Read(&tx.View, now)
	grant := Grant{Displaced: board.Claim(task.ID)}
	board.dropClaim(tx, task)
	grant.Task = Update(tx, task, func(t *Task) {
		t.noteEnd(grant.Displaced, to.Agent)
		if t.LastHolder != to.Agent {
			grant.Previous = t.LastHolder
		}
		t.Generation, t.LastHolder, t.LostBy = max(t.Generation, terms.Floor)+1, to.Agent, list.Without(t.LostBy, to.Agent)
	})
	grant.Claim = &Claim{Task: task.ID, Holder: to.Agent, Clone: to.Clone, Generation: grant.Task.Generation, ClaimedAt: now.Second(), HandedBy: terms.HandedBy, Lease: now.Stamp(terms.TTL)}
	grant.Claim.save(tx)
	return grant
}

func (b Board) dropClaim(tx *tree.Tx, task *Task) {
	if record, claimed := b.held.byKey[task.key]; claimed {
		tx.Delete(record.Path)
	}
}

// noteEnd keeps what must outlast a claim, which may be nil. Unless its holder ended it, they have lost it.
func (t *Task) noteEnd(claim *Claim, by string) {
	if claim == nil {
		return
	}
	t.Generation, t.LastHolder = max(t.Generation, claim.Generation), claim.Holder
	if claim.Holder != by {
		t.LostBy = append(list.Without(t.LostBy, claim.Holder), claim.Holder)
	}
}

// Fence checks that the actor still holds a task, at the given generation if that is not zero.
// A lease that expired but that nobody took still counts.
func (b Board) Fence(actor Actor, id string, generation int) (*Task, *Claim, error) {
	task, err := b.Task(id)
	if err != nil {
		return nil, nil, err
	}
	claim := b.Claim(id)
	resumedElsewhere := claim != nil && slices.Contains(task.LostBy, cloneMark(actor.Clone))
	switch held := claim.HeldBy(actor) && task.Open(); {
	case held && (generation == 0 || generation == claim.Generation):
		return task, claim, nil
	case held, slices.Contains(task.LostBy, actor.Agent), claim != nil && claim.Holder == actor.Agent && task.Open(), resumedElsewhere:
		return task, nil, b.lost(task)
	case !task.Open():
		return task, nil, finished(task)
	case b.taken(task.key):
		return task, nil, b.heldByAnother(task, actor)
	default:
		return task, nil, fault.New(fault.NotHeld, "You do not hold %s.", task.ID).WithHint("Claim it first: collab claim %s", task.ID)
	}
}

// cloneMark stands in LostBy for a clone whose agent another clone has resumed.
func cloneMark(clone string) string { return "clone:" + clone }

// Ending is how a claim or a task ends.
type Ending struct {
	By string
	// Status is empty to leave the task open for someone else.
	Status State
	Note   string
	Result string
	// WithoutCode finishes a task although its commits have not landed.
	WithoutCode bool
}

// End drops any claim on a task and stores the outcome. It checks nothing: call Fence first,
// unless the task is to end whoever holds it.
func End(tx *tree.Tx, now lease.Now, task *Task, ending Ending) *Task {
	board := Read(&tx.View, now)
	board.dropClaim(tx, task)
	if ending.Status != Review {
		endReviewReservations(tx, task)
	}
	return Update(tx, task, func(t *Task) {
		t.noteEnd(board.Claim(task.ID), ending.By)
		t.AddNote(ending.By, now.Second(), ending.Note)
		if ending.Status != "" {
			t.Status, t.FinishedBy, t.FinishedAt = ending.Status, ending.By, now.Second()
			t.WithoutCode = ending.WithoutCode
		}
		t.storeResult(ending, now.Second())
	})
}

// Resume moves an agent's claims to another clone under new generations, which fences the old clone.
func Resume(tx *tree.Tx, now lease.Now, from, to Actor, floor int) (moved bool) {
	board := Read(&tx.View, now)
	for _, claim := range HeldBy(&tx.View, from) {
		if task := board.Find(claim.Task); task != nil {
			task = HandOver(tx, now, task, to, Terms{TTL: claim.Length(), Floor: floor}).Task
			Update(tx, task, func(t *Task) { t.LostBy = append(list.Without(t.LostBy, cloneMark(to.Clone)), cloneMark(from.Clone)) })
			moved = true
		}
	}
	return moved
}

// Renew stamps a claim anew.
func Renew(tx *tree.Tx, now lease.Now, claim *Claim) {
	renewed := *claim
	renewed.Lease = now.Stamp(claim.Length())
	renewed.save(tx)
}

// Drop deletes a claim whose task is gone.
func Drop(tx *tree.Tx, claim *Claim) { tx.Delete(claim.path) }
