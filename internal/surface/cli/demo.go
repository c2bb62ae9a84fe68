package cli

import (
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/surface/demo"
)

func demoCommand() *command {
	return newCommand(spec.Op{Name: "demo", Summary: "watch three people use collab, on a temporary remote"}, func(in *invocation, _ ops.None) error {
		out := in.env.Stdout
		if in.JSON {
			out = in.env.Stderr
		}
		result, err := demo.Run(in.ctx, out)
		if err != nil {
			return err
		}
		return in.show(result, func(*words.Printer) {})
	})
}

func runDemoAgent(in *invocation, _ ops.None) error { return demo.Agent(in.ctx, in.env.Stdin) }
