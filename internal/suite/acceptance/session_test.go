package acceptance

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

// user runs one copy of collab on one machine.
type user struct {
	*testhost.Machine
	t       *testing.T
	program string
}

func (u user) try(args ...string) testhost.Result {
	return u.Run(u.program, append(args, "--json")...)
}

// answer has the keys of every result that these tests look at.
type answer struct {
	Session    string   `json:"session"`
	Added      []string `json:"added"`
	Task       string   `json:"task"`
	Holder     string   `json:"holder"`
	Generation int      `json:"generation"`
	Text       string   `json:"text"`
	Claims     []answer `json:"claims"`
	Items      []answer `json:"items"`
}

func (u user) does(args ...string) (result answer) {
	u.t.Helper()
	if out := u.try(args...).Must(u.t); json.Unmarshal([]byte(out), &result) != nil {
		u.t.Fatalf("collab %v printed %s", args, out)
	}
	return result
}

func (u user) isRefused(code fault.Code, args ...string) fault.Error {
	u.t.Helper()
	var said struct {
		Error *fault.Error `json:"error"`
	}
	result := u.try(args...)
	if json.Unmarshal([]byte(result.Stdout), &said) != nil || said.Error == nil || said.Error.Code != code || result.Exit != code.Exit() {
		u.t.Fatalf("want %s from %s", code, result)
	}
	return *said.Error
}

// divideWork is the main scenario. Ana has the daemon and Ben does not.
func divideWork(t *testing.T, team *testhost.Team, program string) (ana, ben user) {
	t.Helper()
	ana, ben = user{team.Machine("ana"), t, program}, user{team.Machine("ben"), t, program}
	t.Cleanup(func() { ana.try("daemon", "stop") })
	ben.Setenv("COLLAB_NO_DAEMON", "1")
	if started, joined := ana.does("start").Session, ben.does("join").Session; started == "" || started != joined {
		t.Fatalf("ana started %q and ben joined %q", started, joined)
	}
	tasks := user{ana.Stdin("- Design the API\n- Write the docs\n"), t, program}.does("task", "import", "-").Added
	if len(tasks) != 2 {
		t.Fatalf("imported %v", tasks)
	}

	raced := make(chan testhost.Result)
	go func() { raced <- ben.try("claim", tasks[0]) }()
	winner, loser := ana, ben
	switch exits := [2]int{ana.try("claim", tasks[0]).Exit, (<-raced).Exit}; exits {
	case [2]int{0, 3}:
	case [2]int{3, 0}:
		winner, loser = ben, ana
	default:
		t.Fatalf("the race ended with the exit codes %v", exits)
	}
	if stored := team.Git("show", "collab-state:claims/"+tasks[0]+".yaml"); !strings.Contains(stored, "holder: "+winner.Name) {
		t.Fatalf("%s won, but the remote has\n%s", winner.Name, stored)
	}

	loser.does("claim", tasks[0], "--steal")
	winner.isRefused(fault.LeaseLost, "done", tasks[0])
	loser.does("done", tasks[0])
	if next := ana.does("next"); next.Task != tasks[1] {
		t.Fatalf("next gave %+v, want %s", next, tasks[1])
	}

	ana.does("sync")
	ben.does("send", "ana", "The API is ready")
	if woken := ana.does("wait", "--timeout", "60s").Items; !slices.ContainsFunc(woken, func(item answer) bool { return item.Text == "The API is ready" }) {
		t.Fatalf("ana was woken by %+v", woken)
	}
	for _, member := range []user{ana, ben} {
		if changes := member.Git("status", "--porcelain", "--ignored") + member.Git("for-each-ref", "refs/heads/collab-state"); changes != "" {
			t.Errorf("%s's checkout changed: %s", member.Name, changes)
		}
	}
	return ana, ben
}
