package flags_test

import (
	"slices"
	"testing"

	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
)

// flagIn returns a flag on T1 with the given status. An override awaits the holders of T1 and T2.
func flagIn(tx *tree.Tx, status flags.Status) *flags.Flag {
	flag := add(tx, "T1")
	switch status {
	case flags.Acknowledged:
		return must(flags.Acknowledge(tx, flag, flags.Ack{By: "cy", InPerson: true}))
	case flags.Overridden:
		return must(flags.Override(tx, flag, flags.Ruling{Decision: "Redis", By: "cy", Held: []string{"T1", "T2"}}, noon))
	default:
		return flag
	}
}

func TestOnlyAPersonAcceptsAFlag(t *testing.T) {
	for _, c := range []struct {
		name     string
		before   flags.Status
		inPerson bool
		review   string
		awaiting []string
	}{
		{"a person, an open flag", flags.Open, true, "acknowledged by ben", nil},
		{"an agent, an open flag", flags.Open, false, "open", nil},
		{"an agent, an accepted flag", flags.Acknowledged, false, "acknowledged by cy", nil},
		{"a person, an override", flags.Overridden, true, "cy's override", []string{"T2"}},
		{"an agent, an override", flags.Overridden, false, "cy's override", []string{"T2"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			tx := tree.NewTx()
			_, err := flags.Acknowledge(tx, flagIn(tx, c.before), flags.Ack{By: "ben", InPerson: c.inPerson, Held: []string{"T1"}})
			flag := flags.Load(&tx.View).All[0]
			if fault.Is(err, fault.Blocked) != (c.review == "open") || flag.Review != c.review || !slices.Equal(flag.Awaiting, c.awaiting) {
				t.Errorf("got %q awaiting %v, and %v", flag.Review, flag.Awaiting, err)
			}
		})
	}
}

func TestADecisionInForceIsNeverCalledOverridden(t *testing.T) {
	for stored, shown := range map[flags.Status]flags.Status{flags.Open: "open", flags.Acknowledged: "acknowledged", flags.Overridden: "override"} {
		tx := tree.NewTx()
		flag := flagIn(tx, stored)
		if got := flag.AsDecision().Status; got != shown || flag.Status != stored {
			t.Errorf("%s is shown as %s, and stored as %s", stored, got, flag.Status)
		}
	}
}
