package ideas_test

import (
	"encoding/json"
	"slices"
	"sync"
	"testing"

	"collab/claims"
	"collab/flags"
	"collab/internal/feature/ideas"
	"collab/internal/testkit/testhost"
)

func TestConsolidationsAndOverridesAtTheSameMoment(t *testing.T) {
	team := testhost.NewPathTeam(t)
	ana, ben := team.Machine("ana").With("COLLAB_NO_DAEMON=1"), team.Machine("ben").With("COLLAB_NO_DAEMON=1")
	ana.Collab("start")
	ben.Collab("join")
	ana.Stdin("- Map\n- Chat\n").Collab("brainstorm", "add")
	together := func(first, second []string) (results [2]testhost.Result) {
		var both sync.WaitGroup
		both.Go(func() { results[0] = ana.Try(first...) })
		both.Go(func() { results[1] = ben.Try(second...) })
		both.Wait()
		return results
	}

	var added []string
	consolidate := []string{"brainstorm", "consolidate", "--json"}
	for _, result := range together(consolidate, consolidate) {
		var round ideas.ConsolidateResult
		if err := json.Unmarshal([]byte(result.Stdout), &round); err != nil || result.Exit != 0 {
			t.Fatalf("%+v: %v", result, err)
		}
		added = append(added, round.Added...)
	}
	var list struct{ Tasks []claims.Summary }
	ben.JSON(&list, "task", "list")
	if !slices.Equal(added, []string{"T1", "T2"}) || len(list.Tasks) != 2 {
		t.Fatalf("added %v, and there are %+v", added, list.Tasks)
	}

	ana.Collab("claim", "T1")
	ana.Collab("flag", "add", "T1", "Leaflet")
	results := together([]string{"override", "F1", "ana"}, []string{"override", "F1", "ben"})
	var flag flags.Flag
	ben.JSON(&flag, "flag", "show", "F1")
	winner := slices.Index([]string{"ana", "ben"}, string(flag.Decision))
	if winner < 0 || results[winner].Exit != 0 || results[1-winner].Exit != 3 || len(flag.History) != 1 {
		t.Errorf("%+v left %+v", results, flag)
	}
}
