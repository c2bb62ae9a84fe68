// Package assistant is the worker, a model that answers teammates for its owner, and the persona
// with which it answers the owner's own agents. The rules of a turn are in turn, its records on
// the branch in mail, and its local state in worker.
package assistant

import (
	"strings"

	"collab/internal/adapter/provider"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
	"collab/internal/state/worker"
)

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{
		Title: "With coding agents", Settings: settings(), Serve: serve,
		Ops: []ops.Operation{
			Start, Off, Status, Context, Try, Send, Pending, Reply, Dismiss, Stats, Run, Away, Back, AnsweredOnScreen,
			turnOn, readStatus, readBriefing, post, alarm, recordDecisions, escalate,
		},
		Busy: func(s *ops.Service) bool {
			state, _ := load(s) // `worker status` reports a damaged file.
			return state.On
		},
	}
}

func settings() []local.Setting {
	all := []local.Setting{{Key: provider.AgentSetting, Choices: provider.Names(), About: "the provider for the worker, unless --agent is given"}}
	checkCommand := func(value string) error {
		_, err := provider.ParseCommand(value)
		return err
	}
	for _, name := range provider.Names() {
		all = append(all,
			local.Setting{Key: provider.Name(name).ModelSetting(), About: "the model for --agent " + name},
			local.Setting{Key: provider.Name(name).CommandSetting(), About: "the program for --agent " + name + ", as a path or a JSON list", Check: checkCommand})
	}
	return all
}

// membership names the session and the person that this clone is now, and the joining that made it so.
func membership(s *ops.Service) string {
	participant, _ := s.Local.Markers.Participant()
	if participant == nil {
		return ""
	}
	return strings.Join([]string{ops.SessionKey(participant.URL, participant.Branch), participant.Handle, participant.Clone}, " ")
}

// load reads the worker's state. It is off once the clone has left the session that it was started in.
func load(s *ops.Service) (worker.State, error) {
	state, err := worker.Open(s.Local).Read()
	state.On = state.On && state.Session == membership(s)
	return state, err
}

// update stores a change that cannot be refused, and returns the new state.
func update(s *ops.Service, change func(*worker.State)) (worker.State, error) {
	return worker.Open(s.Local).Update(func(state *worker.State) error {
		change(state)
		return nil
	})
}

func isOff(previous provider.Spec) error {
	return fault.New(fault.Invalid, "The worker is off.").WithHint("Start it with: %s", startCommand(previous))
}

// startCommand leaves a worker that has run before with its own provider and scope.
func startCommand(previous provider.Spec) string {
	if previous.Agent != "" {
		return "collab worker start"
	}
	return `collab worker start --agent claude --scope "what it may speak about"`
}
