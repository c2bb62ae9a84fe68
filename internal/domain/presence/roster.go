package presence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const (
	peopleDir = "people"
	agentsDir = "agents"
)

// Person is the record people/<handle>.yaml.
type Person struct {
	Handle string `yaml:"handle"`
	// Fingerprints tell two people of one name apart, without publishing an e-mail address.
	Fingerprints []string  `yaml:"fingerprints,omitempty,flow"`
	JoinedAt     time.Time `yaml:"joined_at,omitempty"`
	// FirstMessage is the number of the first message that can be for this person.
	FirstMessage int          `yaml:"first_message,omitempty"`
	Unknown      tree.Unknown `yaml:",inline"`
}

// Validate checks a decoded person.
func (p *Person) Validate(file string) (err error) {
	p.Handle, err = ParseHandle(tree.Stem(file))
	return err
}

// Agent is the record agents/<agent>.yaml: one actor of a person, on one clone.
type Agent struct {
	ID    string `yaml:"agent"`
	Clone string `yaml:"clone"`
	// Slot says which worktree, process or COLLAB_AGENT of the clone it is.
	Slot  string   `yaml:"seat"`
	Role  string   `yaml:"role,omitempty"`
	Model string   `yaml:"model,omitempty"`
	Rooms []string `yaml:"rooms,omitempty,flow"`
	// Lease is renewed for as long as the agent is live, and ActiveAt when it acts.
	lease.Lease `yaml:",inline"`
	ActiveAt    time.Time `yaml:"active_at,omitempty"`
	Activity    *Activity `yaml:"activity,omitempty"`
	Job         *Job      `yaml:"job,omitempty"`
	Left        bool      `yaml:"left,omitempty"`
	// Fenced lists the clones from which the agent was resumed; they do not get it back unasked.
	Fenced []string `yaml:"fenced,omitempty,flow"`
	// FirstMessage is the number of the first message to everyone that is for this agent.
	FirstMessage int          `yaml:"first_message,omitempty"`
	Unknown      tree.Unknown `yaml:",inline"`
}

// Validate checks a decoded agent.
func (a *Agent) Validate(file string) error {
	a.ID = strings.TrimSuffix(strings.TrimPrefix(file, agentsDir+"/"), ".yaml")
	for part := range strings.SplitSeq(a.ID, "/") {
		if name, err := ParseName("an agent's name", part); err != nil || name != part {
			return fmt.Errorf("%q is not an agent's name", a.ID)
		}
	}
	return nil
}

// Save stores the agent.
func (a Agent) Save(tx *tree.Tx) { tree.Save(tx, agentsDir+"/"+a.ID+".yaml", &a) }

// Around reports whether the agent has been heard of within its lease.
func (a *Agent) Around(now lease.Now) bool { return !a.Left && a.Standing(now) == lease.Live }

// Roster is the people and agents of one state. What it returns must not be changed.
type Roster struct {
	People []*Person
	Agents []*Agent
}

// Read returns the roster.
func Read(v *tree.View) Roster {
	roster := Roster{People: tree.Sound[Person](v, peopleDir), Agents: tree.Sound[Agent](v, agentsDir)}
	slices.SortFunc(roster.Agents, func(a, b *Agent) int { return strings.Compare(a.ID, b.ID) })
	return roster
}

// Broken names the people and agents that were set aside.
func Broken(v *tree.View) []tree.Broken {
	return append(tree.SetAside[Person](v, peopleDir), tree.SetAside[Agent](v, agentsDir)...)
}

// Person returns a person by handle, or nil.
func (r Roster) Person(handle string) *Person {
	handle = Normal(handle)
	return list.Find(r.People, func(p *Person) bool { return p.Handle == handle })
}

// Agent returns an agent by id, or nil.
func (r Roster) Agent(id string) *Agent {
	id = Normal(id)
	return list.Find(r.Agents, func(a *Agent) bool { return a.ID == id })
}

// InSlot returns a person's agent in one slot of a clone, or nil.
func (r Roster) InSlot(handle, clone, key string) *Agent {
	return list.Find(r.Agents, func(a *Agent) bool { return a.Clone == clone && a.Slot == key && Handle(a.ID) == handle })
}

// Known checks that a name is a person's or an agent's, and returns it in its one spelling.
func (r Roster) Known(name string) (string, error) {
	if r.Person(name) != nil || r.Agent(name) != nil {
		return Normal(name), nil
	}
	return "", fault.New(fault.NotFound, "Nobody here is called %s.", text.Line(Normal(name), 2*maxName)).WithHint("The team is: %s.", text.List(r.remaining(), 12))
}

// remaining lists the agents that have not left.
func (r Roster) remaining() (ids []string) {
	for _, agent := range r.Agents {
		if !agent.Left {
			ids = append(ids, agent.ID)
		}
	}
	return ids
}

// Present lists the people who have an agent that has not left.
func (r Roster) Present() []string { return list.Distinct(list.Map(r.remaining(), Handle)) }

// Machines lists the clones that are around.
func (r Roster) Machines(now lease.Now) []string {
	var clones []string
	for _, agent := range r.Agents {
		if agent.Around(now) {
			clones = append(clones, agent.Clone)
		}
	}
	return list.Union(clones)
}

// FreeHandle is the wanted handle if it is this person's or nobody's, and otherwise a numbered one.
func (r Roster) FreeHandle(wanted, fingerprint string) string {
	handle := wanted
	for n := 2; ; n++ {
		if person := r.Person(handle); person == nil || slices.Contains(person.Fingerprints, fingerprint) {
			return handle
		}
		handle = wanted + strconv.Itoa(n)
	}
}

// AddPerson makes sure of a person's record.
func AddPerson(tx *tree.Tx, newcomer Person) {
	if known := Read(&tx.View).Person(newcomer.Handle); known != nil {
		fingerprints := list.Union(known.Fingerprints, newcomer.Fingerprints)
		newcomer = *known
		newcomer.Fingerprints = fingerprints
	}
	tree.Save(tx, peopleDir+"/"+newcomer.Handle+".yaml", &newcomer)
}
