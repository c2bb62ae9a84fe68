package provider

import "cmp"

// Choice is a provider as far as a command line names it. Agents cannot set it: it names a program to run.
type Choice struct {
	Agent   *string `json:"-" cli:"--agent PROVIDER" help:"the provider: claude, codex, opencode, cursor, command" choices:"claude codex opencode cursor command"`
	Model   *string `json:"-" cli:"--model MODEL"    help:"the provider's model"`
	Command *string `json:"-" cli:"--command JSON"   help:"the adapter, or the client's path, as a list: [\"/path\", \"argument\"]"`
}

// AgentSetting is the key of the setting that names the usual provider.
const AgentSetting = "worker.agent"

// ModelSetting is the key of the setting for this provider's model.
func (n Name) ModelSetting() string { return "worker." + string(n) + ".model" }

// CommandSetting is the key of the setting for this provider's program.
func (n Name) CommandSetting() string { return "worker." + string(n) + ".command" }

// Complete resolves a choice. What it leaves out comes from previous, unless it names a provider,
// and otherwise from the clone's settings. Relative paths start at dir.
func (c Choice) Complete(previous Spec, settings map[string]string, dir string) (spec Spec, err error) {
	spec = previous
	if typed(c.Agent) != "" || previous.Agent == "" {
		if spec.Agent, err = ParseName(cmp.Or(typed(c.Agent), settings[AgentSetting])); err != nil {
			return spec, err
		}
		spec.Model = settings[spec.Agent.ModelSetting()]
		if spec.Command, err = ParseCommand(settings[spec.Agent.CommandSetting()]); err != nil {
			return spec, err
		}
	}
	command, err := ParseCommand(typed(c.Command))
	if err != nil {
		return spec, err
	}
	if len(command) > 0 {
		spec.Command = command
	}
	spec.Model = cmp.Or(typed(c.Model), spec.Model)
	return spec.Resolve(dir)
}

func typed(option *string) string {
	if option == nil {
		return ""
	}
	return *option
}
