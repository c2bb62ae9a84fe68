package claims

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
)

// A reserver runs reservations on one state, under the host's clock.
type reserver struct {
	t   *testing.T
	tx  *tree.Tx
	now lease.Now
}

func newReserver(t *testing.T) *reserver {
	return &reserver{t, tree.NewTx(), lease.Now{Time: time.Unix(1_800_000_000, 0), Clock: lease.HostClock}}
}

func (r *reserver) globs(typed ...string) (globs []Glob) {
	for _, glob := range typed {
		globs = append(globs, mustGlob(r.t, glob))
	}
	return globs
}

func (r *reserver) reserve(agent, task string, typed ...string) error {
	_, err := Reserve(r.tx, r.now, Actor{Agent: agent}, task, r.globs(typed...), Terms{TTL: time.Minute})
	return err
}

func (r *reserver) claim(agent, id string) *Claim {
	if _, err := Add(r.tx, r.now, agent, []Task{{ID: id, Title: "Work"}}); err != nil {
		r.t.Fatal(err)
	}
	grant, err := Take(r.tx, r.now, Actor{Agent: agent}, id, Terms{TTL: time.Hour})
	if err != nil {
		r.t.Fatal(err)
	}
	return grant.Claim
}

func (r *reserver) expect(want string) {
	r.t.Helper()
	var got []string
	for _, held := range Reserved(&r.tx.View).Against("", r.now) {
		got = append(got, fmt.Sprint(held.Holder, ":", held.Glob))
	}
	if strings.Join(got, " ") != want || r.tx.Err() != nil {
		r.t.Errorf("held: %v, %v; want %s", got, r.tx.Err(), want)
	}
}

func TestReserveIsAllOrNothing(t *testing.T) {
	r := newReserver(t)
	_ = r.reserve("ana/api", "", "src", "src/a.go", "src")
	err := r.reserve("ana", "", "docs", "*/*/a.go")
	if !fault.Is(err, fault.Reserved) || !strings.Contains(err.Error(), "*/*/a.go overlaps src/**, which is reserved by ana/api") {
		t.Errorf("got %v", err)
	}
	r.expect("ana/api:src/** ana/api:src/a.go")
}

func TestExpiredReservationRenewsOnlyWhatNobodyTook(t *testing.T) {
	r := newReserver(t)
	_ = r.reserve("ana", "", "src", "docs")
	r.now.Time = r.now.Time.Add(2 * time.Minute)
	r.now.Clock = lease.OwnClock
	if err := r.reserve("ben", "", "src/a.go"); !fault.Is(err, fault.Reserved) {
		t.Errorf("a clock that cannot be compared took a lease: %v", err)
	}
	r.now.Clock = lease.HostClock
	_ = r.reserve("ben", "", "src/a.go")
	r.expect("ben:src/a.go")
	RenewReservations(r.tx, r.now, Actor{Agent: "ana"}, time.Minute)
	r.expect("ana:docs/** ben:src/a.go")
}

func TestReservationsFollowTheirTask(t *testing.T) {
	r := newReserver(t)
	first, second := r.claim("ana", "T1"), r.claim("ana", "T2")
	_, _ = r.reserve("ana", "T1", "one", "two/shared.go"), r.reserve("ana", "T2", "two")
	r.now.Time = r.now.Time.Add(30 * time.Minute)
	_ = r.reserve("ana", "", "loose")
	task := func(id string) *Task { return Read(&r.tx.View, r.now).Find(id) }

	HandOver(r.tx, r.now, task("T1"), Actor{Agent: "ben"}, Terms{TTL: time.Hour})
	EndReservations(r.tx, first, "ben")
	r.expect("ana:two/** ana:loose/** ben:one/**")
	End(r.tx, r.now, task("T2"), Ending{By: "ana", Status: Done})
	r.expect("ana:loose/** ben:one/**")
	EndReservations(r.tx, second, "")
	r.expect("ben:one/**")
}

func TestUnreserveTakesWhatLiesInside(t *testing.T) {
	r := newReserver(t)
	_ = r.reserve("ana", "", "src/api", "src/a.go", "web", "docs/*.md", "b.go")
	Unreserve(r.tx, "ana", r.globs("SRC", "web/*", "*.go", "docs/a.md"))
	r.expect("ana:web/** ana:docs/*.md")
}
