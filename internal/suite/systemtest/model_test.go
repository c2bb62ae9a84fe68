package systemtest

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/anishathalye/porcupine"

	"collab/internal/leaf/fault"
)

type verb string

const (
	take    verb = "claim"
	steal   verb = "steal"
	borrow  verb = "claim briefly"
	release verb = "release"
	finish  verb = "done"
	giveUp  verb = "fail"
	handOff verb = "handoff"
	reopen  verb = "reopen"
	look    verb = "look"
)

type command struct {
	verb            verb
	task, agent, to string
}

func (c command) args() []string {
	switch c.verb {
	case steal:
		return []string{"claim", c.task, "--steal"}
	case borrow:
		return []string{"claim", c.task, "--ttl", "1s"}
	case giveUp:
		return []string{"fail", c.task, "it cannot be done"}
	case handOff:
		return []string{"handoff", c.task, c.to}
	case reopen:
		return []string{"task", "reopen", c.task}
	case look:
		return []string{"claims", "--fresh"}
	default:
		return []string{string(c.verb), c.task}
	}
}

// outcome is what the caller was told.
type outcome struct {
	// unknown is a killed command, or one that said so.
	unknown bool
	refusal fault.Code
	// already is a success that changed nothing.
	already    bool
	holder     string
	generation int
}

// taskState is the model: all that a single, sequential server would keep about a task.
type taskState struct {
	holder     string
	generation int
	finished   bool
	// brief is a lease that may run out at any moment. No other does, however wrong the clocks are.
	brief bool
}

func (s taskState) step(c command, got outcome) (bool, taskState) {
	// An unknown outcome never returns, so the checker may also put it after everything else.
	grant := func(to string, generation int, brief bool) (bool, taskState) {
		return got.unknown || got == outcome{holder: to, generation: generation}, taskState{holder: to, generation: generation, brief: brief}
	}
	refuse := func(codes ...fault.Code) (bool, taskState) {
		return got.unknown || slices.Contains(codes, got.refusal), s
	}
	switch c.verb {
	case look:
		return got.holder == s.holder && (s.holder == "" || got.generation == s.generation), s
	case reopen:
		s.finished = false
		return got.refusal == "", s
	case take, steal, borrow:
		switch {
		case s.finished:
			return refuse(fault.Finished)
		case s.holder == c.agent:
			return grant(c.agent, s.generation, s.brief || c.verb == borrow)
		case s.holder == "" || c.verb == steal || s.brief && got.refusal == "":
			return grant(c.agent, s.generation+1, c.verb == borrow)
		default:
			return refuse(fault.Held)
		}
	}
	switch {
	case s.holder == c.agent && c.verb == handOff:
		return grant(c.to, s.generation+1, s.brief)
	case s.holder == c.agent:
		return got.refusal == "" && !got.already, taskState{generation: s.generation, finished: c.verb != release}
	case got.already:
		return s.holder == "" && s.finished == (c.verb != release), s
	case s.finished:
		return refuse(fault.LeaseLost, fault.Finished)
	case s.holder == "":
		return refuse(fault.LeaseLost, fault.NotHeld)
	case s.brief:
		return refuse(fault.LeaseLost, fault.Held, fault.NotHeld)
	default:
		return refuse(fault.LeaseLost, fault.Held)
	}
}

var model = porcupine.Model{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byTask := map[string][]porcupine.Operation{}
		for _, operation := range history {
			task := operation.Input.(command).task
			byTask[task] = append(byTask[task], operation)
		}
		return slices.Collect(maps.Values(byTask))
	},
	Init: func() any { return taskState{} },
	Step: func(state, input, output any) (bool, any) {
		return state.(taskState).step(input.(command), output.(outcome))
	},
	DescribeOperation: func(input, output any) string { return fmt.Sprintf("%v: %+v", input, output) },
}

func TestTheModelRejectsEachBrokenPromise(t *testing.T) {
	type step struct {
		verb  verb
		agent string
		got   outcome
	}
	anaHolds := step{take, "ana", outcome{holder: "ana", generation: 1}}
	for name, steps := range map[string][]step{
		"two winners":           {anaHolds, {take, "ben", outcome{holder: "ben", generation: 1}}},
		"a live lease taken":    {anaHolds, {take, "ben", outcome{holder: "ben", generation: 2}}},
		"a claim lost":          {anaHolds, {look, "ben", outcome{}}},
		"a lost lease finishes": {anaHolds, {steal, "ben", outcome{holder: "ben", generation: 2}}, {finish, "ana", outcome{}}},
		"a generation reused":   {anaHolds, {release, "ana", outcome{}}, {take, "ana", outcome{holder: "ana", generation: 1}}},
		"applied twice":         {{steal, "ana", outcome{unknown: true}}, {look, "ben", outcome{holder: "ana", generation: 2}}},
		"a false refusal":       {{take, "ana", outcome{refusal: fault.Held}}},
	} {
		var history []porcupine.Operation
		for i, s := range steps {
			if !porcupine.CheckOperations(model, history) {
				t.Errorf("%s: rejected before step %d", name, i)
			}
			history = append(history, porcupine.Operation{Input: command{verb: s.verb, agent: s.agent}, Output: s.got, Call: int64(2 * i), Return: int64(2*i + 1)})
		}
		if porcupine.CheckOperations(model, history) {
			t.Errorf("%s was accepted", name)
		}
	}
}
