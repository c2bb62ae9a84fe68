package cli

import (
	"collab/internal/feature/messages"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
)

type waitOptions struct {
	messages.WaitRequest
	Follow bool `cli:"--follow" help:"keep waiting, and print a line for each item"`
}

func runWait(in *invocation, options waitOptions) error {
	if !options.Follow {
		return in.do(messages.Wait, &options.WaitRequest)
	}
	for {
		result, err := ops.Do(in.ctx, in.client, messages.Wait, options.WaitRequest)
		if fault.Is(err, fault.Timeout) && options.Timeout == "" {
			continue
		}
		if err != nil {
			return err
		}
		for _, item := range result.Items {
			if err := in.show(item, func(p *words.Printer) { p.Line("%s", item.Line()) }); err != nil {
				return err
			}
		}
		if err := messages.Wait.Shown(in.ctx, in.client, result); err != nil {
			return err
		}
	}
}
