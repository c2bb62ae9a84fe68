package team

import (
	"strings"
	"testing"
	"time"

	"collab/brainstorm"
	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/lease"
)

// onDuty is ana's model, in a session where ben is there and cat has left.
func onDuty(t *testing.T, tasks ...claims.Task) *Writer {
	t.Helper()
	now := lease.Now{Time: time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC), Clock: lease.HostClock}
	me := Identity{Handle: "ana", Actor: claims.Actor{Agent: "ana"}, ByModel: true}
	w := NewWriter(&Reader{Now: now, Me: me, Session: &session.Session{Lease: time.Minute}}, tree.NewTx())
	for _, id := range []string{"ana", "ben", "cat"} {
		presence.Agent{ID: id, Lease: now.Stamp(time.Hour), ActiveAt: now.Time, Left: id == "cat"}.Save(w.Tx)
	}
	if _, err := claims.Add(w.Tx, now, "ben", tasks); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestTheOrderInWhichTasksAreTaken(t *testing.T) {
	w := onDuty(t, []claims.Task{
		{ID: "later", Title: "a", Priority: -1, For: "ana"}, {ID: "bens-idea", Title: "b", Contributors: []string{"ben"}},
		{ID: "plain", Title: "c", Contributors: []string{"cat"}}, {ID: "fits", Title: "Migrate the Postgres schema"},
		{ID: "wide", Title: "d"}, {Title: "e", After: []string{"wide"}}, {Title: "f", After: []string{"wide"}},
		{ID: "long", Title: "g"}, {Title: "h", After: []string{"long"}}, {Title: "i", After: []string{"h"}},
		{ID: "proposed", Title: "j", Contributors: []string{"ben", "ana"}}, {ID: "assigned", Title: "k", For: "ana"},
		{ID: "rework", Title: "l", Rework: []string{"F1"}}, {ID: "urgent", Title: "m", Priority: 1},
	}...)
	w.Tx.Put(brainstorm.InputPath("ana"), []byte("- Postgres schema"))
	var got []string
	for grant, err := w.ClaimNext(claims.Match{}, 0); err == nil; grant, err = w.ClaimNext(claims.Match{}, 0) {
		got = append(got, grant.Task.ID)
	}
	if want := "urgent rework assigned proposed long wide fits plain bens-idea later"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestDuty(t *testing.T) {
	type tasks = []claims.Task
	held := func(agent string) func(*Writer) {
		return func(w *Writer) {
			claims.HandOver(w.Tx, w.Now, w.Board().Find("T1"), claims.Actor{Agent: agent}, claims.Terms{TTL: time.Minute})
		}
	}
	freeze := func(w *Writer) { w.Session.Freeze = &session.Freeze{By: "ben"} }
	tester := func(w *Writer) {
		presence.SaveRole(w.Tx, "tester", "**Takes:** Tests, research")
		presence.Agent{ID: "ana", Role: "tester"}.Save(w.Tx)
	}
	after := []string{"T1"}
	for name, c := range map[string]struct {
		tasks tasks
		setUp func(*Writer)
		match claims.Match
		want  string
	}{
		"behind one on hold":          {tasks: tasks{{Labels: []string{claims.HoldLabel}}, {After: after}}, want: "stop"},
		"on hold, and asked for":      {tasks: tasks{{Labels: []string{claims.HoldLabel}}}, match: claims.Match{Labels: []string{"On-Hold"}}, want: "take T1"},
		"no tasks":                    {want: "stop"},
		"its own comes first":         {tasks: tasks{{}, {Priority: 9}}, setUp: held("ana"), want: "resume T1"},
		"its own does not match":      {tasks: tasks{{}, {Labels: []string{"fix"}}}, setUp: held("ana"), match: claims.Match{Labels: []string{"FIX"}}, want: "take T2"},
		"its own came to wait":        {tasks: tasks{{After: []string{"T2"}}, {}}, setUp: held("ana"), want: "take T2"},
		"held elsewhere":              {tasks: tasks{{}}, setUp: held("ben"), want: "park held"},
		"an expired lease":            {tasks: tasks{{}}, setUp: func(w *Writer) { held("ben")(w); w.Now.Time = w.Now.Time.Add(2 * time.Minute) }, want: "take T1"},
		"after what does not match":   {tasks: tasks{{}, {After: after, Body: "The Login page"}}, match: claims.Match{Search: "page login"}, want: "park blocked"},
		"in review":                   {tasks: tasks{{Status: claims.Review}}, want: "park review"},
		"after a review":              {tasks: tasks{{Status: claims.Review}, {After: after}}, want: "park blocked"},
		"far after a failure":         {tasks: tasks{{Status: claims.Failed}, {After: after}, {After: []string{"T2"}}}, want: "stop"},
		"frozen":                      {tasks: tasks{{}}, setUp: freeze, want: "park frozen"},
		"a fix in a freeze":           {tasks: tasks{{}, {Labels: []string{claims.FixLabel}}}, setUp: freeze, want: "take T2"},
		"for someone who is there":    {tasks: tasks{{For: "ben"}}, want: "park assigned"},
		"for someone who has left":    {tasks: tasks{{For: "cat"}}, want: "take T1"},
		"for someone who went silent": {tasks: tasks{{For: "ben"}}, setUp: func(w *Writer) { w.Now.Time = w.Now.Time.Add(2 * time.Hour) }, want: "take T1"},
		"only what is for me":         {tasks: tasks{{}, {For: "ben"}}, match: claims.Match{For: "me"}, want: "stop"},
		"a dispute":                   {tasks: tasks{{Type: claims.Decision, Contributors: []string{"ana", "ben"}}}, want: "park disputed"},
		"a role's label":              {tasks: tasks{{}, {Labels: []string{"tests"}}}, setUp: tester, want: "take T2"},
		"a role's type":               {tasks: tasks{{}, {Type: claims.Research}}, setUp: tester, want: "take T2"},
		"nothing for the role":        {tasks: tasks{{}}, setUp: tester, want: "stop"},
		"reserved paths": {tasks: tasks{{Paths: []string{"api/a.go"}}}, want: "park reserved", setUp: func(w *Writer) {
			glob, _ := claims.ParseGlob("api/**")
			_, _ = claims.Reserve(w.Tx, w.Now, claims.Actor{Agent: "ben"}, "", []claims.Glob{glob}, claims.Terms{})
		}},
	} {
		for i := range c.tasks {
			c.tasks[i].Title = "a task"
		}
		w := onDuty(t, c.tasks...)
		if c.setUp != nil {
			c.setUp(w)
		}
		duty, err := w.Duty(c.match)
		if got := strings.TrimSpace(string(duty.Step) + " " + duty.Task + string(duty.Why)); got != c.want || err != nil {
			t.Errorf("%s: got %+v (%v), want %s", name, duty, err, c.want)
		}
	}
}
