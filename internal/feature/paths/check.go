package paths

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"collab/claims"
	"collab/gitstate/git"
	"collab/internal/adapter/ci"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/domain/presence"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Check finds the author's own changes to what others hold. It needs only read access.
var Check = ops.Flow(spec.Op{
	Name: "check", Summary: "fail if your changes touch what another holds (for CI and hooks)", ReadOnly: true,
	Details: "It needs no join and no write access. On GitHub Actions it also writes annotations.",
}, check, sayCheck)

// CheckRequest says which changes to check, and whose they are.
type CheckRequest struct {
	Base   string `json:"base,omitempty"   cli:"--base REF"  help:"what the work will be merged into (default: the task's or the team's base)"`
	As     string `json:"as,omitempty"     cli:"--as HANDLE" help:"the author (default: you, or found by the commits' e-mail address)"`
	Staged bool   `json:"staged,omitempty" cli:"--staged"    help:"check only what the next commit changes"`
}

// Violation is a path that another agent holds or, without a path, the branch's task.
type Violation struct {
	Path   string `json:"path"`
	Holder string `json:"holder"`
	Glob   string `json:"glob,omitempty"`
	Task   string `json:"task,omitempty"`
	// Message says the same in words.
	Message string `json:"message"`
}

// CheckResult is the verdict. Violations are a result and not an error, so that all can be shown.
type CheckResult struct {
	Violations []Violation `json:"violations"`
	// Warnings would be violations, but their leases have possibly expired.
	Warnings []Violation `json:"warnings"`
	// Author is empty if the changes are by nobody in the session.
	Author  string `json:"author"`
	Base    string `json:"base"`
	Checked int    `json:"checked"`
	view.Freshness
	// Error sums up the violations, for a program that reads every command's failure alike.
	Error *fault.Error `json:"error,omitempty"`
}

// Failure is empty if there is no violation.
func (r CheckResult) Failure() fault.Code {
	if r.Error == nil {
		return ""
	}
	return r.Error.Code
}

// changeSet is what git and CI say about the work in a checkout.
type changeSet struct {
	Paths  []string `json:"paths"`
	Branch string   `json:"branch"`
	As     string   `json:"as"`
	// Authors wrote the commits, the latest first.
	Authors []presence.Author `json:"authors"`
}

func check(ctx context.Context, c *ops.Client, request CheckRequest) (result CheckResult, err error) {
	code, job := c.Service.Code(ctx, c.Caller), ci.JobFrom(os.Getenv)
	index := os.Getenv("GIT_INDEX_FILE")
	if index != "" && !filepath.IsAbs(index) {
		index = filepath.Join(code.Repo.Dir(), index)
	}
	branch, err := code.CurrentBranch(ctx)
	if err != nil {
		return result, err
	}
	branch = cmp.Or(branch, job.Branch)
	base := cmp.Or(request.Base, job.Base)
	if base == "" && !request.Staged {
		if base, err = teamBase(ctx, c, branch); err != nil {
			return result, err
		}
	}
	var own codebase.Changes
	if request.Staged {
		own.Paths, err = code.StagedChanges(ctx, index)
	} else {
		own, err = code.OwnChanges(ctx, codebase.ChangeQuery{Base: cmp.Or(base, job.Default), Index: index})
	}
	if err != nil {
		return result, err
	}
	if len(own.Authors) == 0 && !c.Service.Joined() {
		config, err := code.Repo.Config(ctx)
		if err != nil {
			return result, err
		}
		own.Authors = []git.Person{{Email: config.Get("user.email")}}
	}
	authors := list.Map(own.Authors, func(person git.Person) presence.Author { return presence.Author(person) })
	result, err = ops.Do(ctx, c, checkChanges, changeSet{Paths: own.Paths, Branch: branch, As: request.As, Authors: authors})
	result.Base, result.Error = own.Base, result.summary()
	return result, err
}

// teamBase is where a branch's work lands, if the state says. A member's last known state will do.
func teamBase(ctx context.Context, c *ops.Client, branch string) (string, error) {
	if c.Service.Joined() && !c.Caller.Fresh {
		c = c.Cached()
	}
	call, err := c.Open(ctx)
	if err != nil {
		return "", err
	}
	return ops.Look(ctx, call, func(r *ops.Reading) (string, error) { return r.BaseOf(taskOn(r.Reader, branch)), nil })
}

// taskOn is the task that a branch is named after, or that is in review on it.
func taskOn(r *team.Reader, branch string) string {
	for _, landing := range landings.Open(r.View, "") {
		if task := r.Board().Find(landing.Task); task != nil && branch != "" && task.Branch == branch {
			return task.ID
		}
	}
	return landings.TaskOf(branch)
}

var checkChanges = ops.Read(spec.Op{Name: "check changes"}, func(r *team.Reader, changes changeSet) (CheckResult, error) {
	author, isAuthor := changes.author(r)
	result := CheckResult{Violations: []Violation{}, Warnings: []Violation{}, Author: author, Checked: len(changes.Paths)}
	report := func(standing lease.Standing, violation Violation) {
		switch standing {
		case lease.Live:
			result.Violations = append(result.Violations, violation)
		case lease.PossiblyExpired:
			result.Warnings = append(result.Warnings, violation)
		case lease.Expired:
		}
	}
	if claim := r.Board().Claim(taskOn(r, changes.Branch)); claim != nil && !isAuthor(claim.Holder) {
		report(claim.Standing(r.Now), Violation{
			Holder: claim.Holder, Task: claim.Task, Message: fmt.Sprintf("This branch's task, %s, is held by %s (%s).", claim.Task, claim.Holder, claim.Describe(r.Now)),
		})
	}
	others := slices.DeleteFunc(claims.Reserved(r.View).Against("", r.Now), func(held claims.Reservation) bool { return isAuthor(held.Holder) })
	for _, path := range changes.Paths {
		if held := others.Covering(path); held != nil {
			report(held.Standing(r.Now), Violation{
				Path: path, Holder: held.Holder, Glob: held.Glob.String(), Task: held.Task, Message: fmt.Sprintf("%s is reserved by %s.", path, held.Describe(r.Now)),
			})
		}
	}
	return result, nil
}, nil)

// author names whoever made the changes, and tells which holders are they. A member is one agent;
// someone known only by handle or e-mail address is all of their agents.
func (c changeSet) author(r *team.Reader) (string, func(holder string) bool) {
	author := presence.Normal(c.As)
	if author == "" && r.Me.Agent != "" {
		return r.Me.Agent, func(holder string) bool { return holder == r.Me.Agent }
	}
	if author == "" {
		author = r.Roster().Wrote(c.Authors, presence.Handle(r.ResponsibleFor(taskOn(r, c.Branch))))
	}
	return author, func(holder string) bool { return holder == author || presence.Handle(holder) == author }
}

func (r CheckResult) summary() *fault.Error {
	if len(r.Violations) == 0 {
		return nil
	}
	first, code := r.Violations[0], fault.Reserved
	if first.Path == "" {
		code = fault.Held
	}
	failure := fault.New(code, "These changes touch what another holds (%s).", text.Count(len(r.Violations), "violation"))
	if r.Author == "" {
		return failure.WithHint("The author's e-mail address is nobody's in the session. If they are in it, add --as HANDLE.")
	}
	return failure.WithHint("Wait until that work lands, or ask: collab send %s TEXT", text.ShellWord(text.Line(first.Holder, 80)))
}

func sayCheck(p *words.Printer, r CheckResult) {
	const mostListed = 50
	for _, violation := range list.First(r.Violations, mostListed) {
		p.Line("error: %s", text.Line(violation.Message, 600))
	}
	for _, warning := range list.First(r.Warnings, mostListed) {
		p.Line("warning: %s", text.Line(warning.Message, 600))
	}
	if r.Error == nil {
		p.Line("Checked %s: nothing here is held by another.", text.Count(r.Checked, "changed path"))
	} else {
		p.Line("%s\n%s", r.Error.Message, r.Error.Hint)
	}
}
