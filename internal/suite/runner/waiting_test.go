//go:build unix

package runner

import (
	"os"
	"slices"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

// One job waits out a freeze, mends the base that a plain push broke, and stays for an override.
// None of it is a failed attempt, and built work is not built again.
func TestAJobWaitsOutWhatIsNotItsDoing(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana, ben := team.Machine("ana"), team.Machine("ben")
	ana.Collab("start")
	ana.Collab("config", "verify", "test ! -e broken")
	ana.Collab("task", "add", "Choose a store")
	ana.Collab("task", "add", "Use it", "--after", "T1")
	run := start(t, ana, `brief=$(cat); echo $COLLAB_TASK >>~/attempts
		case $COLLAB_TASK.$brief in
		T1.*Postgres*) echo Postgres >T1 ;;
		T1.*) collab flag add T1 SQLite; echo SQLite >T1 ;;
		T2.*Postgres*) collab done T2 --note 'It works with either'; exit ;;
		T2.*) touch T2; env -u COLLAB_AGENT -C ~/app collab freeze ;;
		T3.*) rm broken ;;
		esac
		git add -A && git commit -qm "Build $COLLAB_TASK"`, "--stay")

	run.says(t, "T2 waits: Work is frozen")
	push(ben, "broken", "")
	ana.Collab("thaw")
	run.says(t, "Nothing is left to do: 3 done")
	ana.Collab("override", "F1", "Postgres")
	run.says(t, "Its agent finished T2")
	_ = run.Process.Signal(os.Interrupt)

	result := run.result(t, 130)
	attempts, _ := os.ReadFile(ana.Home + "/attempts")
	if !slices.Equal(result.Landed, []string{"T1", "T3", "T2"}) || !slices.Equal(strings.Fields(string(attempts)), []string{"T1", "T2", "T3", "T1", "T2"}) {
		t.Errorf("it landed %v, in the attempts %q", result.Landed, attempts)
	}
	if team.Git("show", "main:T1") != "Postgres" || strings.Contains(run.stderr.String(), "goes back") {
		t.Error("the override was not built, or an attempt was sent back")
	}
}

func TestAnOverrideGoesBackAndALostTaskStopsItsClient(t *testing.T) {
	t.Parallel()
	team := testhost.NewTeam(t)
	ana := team.Machine("ana").With("COLLAB_NO_DAEMON=1")
	ana.Collab("start")
	ana.Collab("task", "add", "Choose a store")
	ana.Collab("task", "add", "Use it", "--after", "T1")
	result := start(t, ana, `person() { env -u COLLAB_AGENT -C ~/app collab "$@"; }
		case $COLLAB_TASK.$(cat) in
		T1.*Postgres*'"kind":"changed"'*) echo Postgres >T1 ;;
		T1.*) collab flag add T1 SQLite; echo SQLite >T1; person override F1 Postgres ;;
		T2.*) person task cancel T2; exec sleep 600 ;;
		esac
		git add -A && git commit -qm "Build $COLLAB_TASK"`).result(t, 0)
	if !slices.Equal(result.Landed, []string{"T1"}) || team.Git("show", "main:T1") != "Postgres" {
		t.Errorf("got %+v", result)
	}
}
