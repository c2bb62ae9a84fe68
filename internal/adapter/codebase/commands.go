package codebase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

var errHung = errors.New("it seemed to hang")

// withinLimit runs one of the user's programs, and stops it at the Limit.
func (c Code) withinLimit(ctx context.Context, run func(context.Context) error) error {
	limited := ctx
	if c.Limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Limit)
		defer cancel()
	}
	err := run(limited)
	if limited.Err() != nil {
		err = fmt.Errorf("stopped after %s, as %w", text.Span(c.Limit), errHung)
	}
	return cmp.Or(ctx.Err(), err)
}

// shell runs one of the user's commands, whose Env is added to this process's. It returns the end of
// what that printed, without secrets.
func (c Code) shell(ctx context.Context, run proc.Tied) (output string, err error) {
	var last proc.Tail
	run.Output = &last
	if c.Output != nil {
		run.Output = io.MultiWriter(&last, c.Output)
	}
	run.Env = slices.Concat(git.WithoutRepository(os.Environ()), run.Env, []string{"COLLAB_CHECKOUT=" + c.Repo.Dir()})
	err = c.withinLimit(ctx, run.Run)
	return text.Terminal(text.Redact(strings.ToValidUTF8(string(last), ""))), err
}

// runHook fails with a *git.Error if the hook refuses or hangs.
func (c Code) runHook(ctx context.Context, hooks git.Hooks, name, input string, args ...string) error {
	hooks.Unattended = c.Limit > 0
	err := c.withinLimit(ctx, func(ctx context.Context) error { return hooks.Run(ctx, name, input, c.Output, args...) })
	if errors.Is(err, errHung) {
		return &git.Error{Verb: name, Stderr: err.Error()}
	}
	return err
}

func hookFault(name string, err error, hint string) error {
	failed, ran := errors.AsType[*git.Error](err)
	if !ran {
		return err
	}
	return fault.New(fault.VerifyFailed, "Your %s hook refused, so nothing was pushed.%s", name, text.Excerpt(failed.Stderr)).WithHint("%s", hint)
}
