package cli

import (
	"collab/internal/surface/demo"
)

func runDemo(in *invocation) error {
	out := in.env.Stdout
	if in.json() {
		out = in.env.Stderr
	}
	result, err := demo.Run(in.ctx, out)
	if err != nil {
		return err
	}
	return show(in, result, func(*printer, demo.Result) {})
}
