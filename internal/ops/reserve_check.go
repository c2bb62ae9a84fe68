package ops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"collab/claims"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/presence"
	"collab/internal/leaf/lease"
)

// CheckRequest asks whether a checkout's changes trespass.
type CheckRequest struct {
	Base   string `json:"base,omitempty"   jsonschema:"what the work will be merged into; by default the default branch"`
	As     string `json:"as,omitempty"     jsonschema:"the author's handle or agent"`
	Staged bool   `json:"staged,omitempty" jsonschema:"only what the next commit changes"`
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
	Freshness
}

// changeSet is what git and CI say about the work in a checkout.
type changeSet struct {
	Paths []string `json:"paths"`
	Task  string   `json:"task"`
	As    string   `json:"as"`
	Email string   `json:"email"`
}

// Check finds the author's own changes to what others hold. It needs only read access.
var Check = flow("check", func(ctx context.Context, c *Client, request CheckRequest) (CheckResult, error) {
	code, job := codeOf(ctx, c.Service, c.Caller), codebase.JobFrom(os.Getenv)
	index := os.Getenv("GIT_INDEX_FILE")
	if index != "" && !filepath.IsAbs(index) {
		index = filepath.Join(code.Repo.Dir(), index)
	}
	branch, err := code.CurrentBranch(ctx)
	if err != nil {
		return CheckResult{}, err
	}
	var own codebase.Changes
	if request.Staged {
		own.Paths, err = code.StagedChanges(ctx, index)
	} else {
		own, err = code.OwnChanges(ctx, codebase.ChangeQuery{Base: cmp.Or(request.Base, job.Base), Index: index})
	}
	if err != nil {
		return CheckResult{}, err
	}
	if own.Email == "" && !c.Service.Joined() {
		config, err := code.Repo.Config(ctx)
		if err != nil {
			return CheckResult{}, err
		}
		own.Email = config.Get("user.email")
	}
	result, err := Do(ctx, c, judgeChanges, changeSet{Paths: own.Paths, Task: codebase.TaskOf(cmp.Or(branch, job.Branch)), As: request.As, Email: own.Email})
	result.Base = own.Base
	return result, err
}).reading()

// fingerprintOf stands for an e-mail address on a branch that may be public.
func fingerprintOf(email string) string {
	return fmt.Sprintf("%.5x", sha256.Sum256([]byte(strings.ToLower(email))))
}

// authorOf names whoever made the changes, and tells which holders are they. A member is one agent;
// someone known only by handle or e-mail address is all of their agents.
func (s *State) authorOf(changes changeSet) (string, func(holder string) bool) {
	author := presence.Normal(changes.As)
	if author == "" && s.Me.Agent != "" {
		return s.Me.Agent, func(holder string) bool { return holder == s.Me.Agent }
	}
	for _, person := range s.Roster().People {
		if author == "" && slices.Contains(person.Fingerprints, fingerprintOf(changes.Email)) {
			author = person.Handle
		}
	}
	return author, func(holder string) bool { return holder == author || presence.Handle(holder) == author }
}

var judgeChanges = read("check changes", func(s *State, changes changeSet) (CheckResult, error) {
	author, isAuthor := s.authorOf(changes)
	result := CheckResult{Violations: []Violation{}, Warnings: []Violation{}, Author: author, Checked: len(changes.Paths), Freshness: s.Freshness()}
	report := func(standing lease.Standing, violation Violation) {
		switch standing {
		case lease.Live:
			result.Violations = append(result.Violations, violation)
		case lease.PossiblyExpired:
			result.Warnings = append(result.Warnings, violation)
		case lease.Expired:
		}
	}
	if claim := s.Board().Claim(changes.Task); claim != nil && !isAuthor(claim.Holder) {
		report(claim.Standing(s.Now), Violation{
			Holder: claim.Holder, Task: claim.Task, Message: fmt.Sprintf("This branch's task, %s, is held by %s (%s).", claim.Task, claim.Holder, claim.Describe(s.Now)),
		})
	}
	others := slices.DeleteFunc(claims.Reserved(s.View).Against("", s.Now), func(held claims.Reservation) bool { return isAuthor(held.Holder) })
	for _, path := range changes.Paths {
		if held := others.Covering(path); held != nil {
			report(held.Standing(s.Now), Violation{
				Path: path, Holder: held.Holder, Glob: held.Glob.String(), Task: held.Task, Message: fmt.Sprintf("%s is reserved by %s.", path, held.Describe(s.Now)),
			})
		}
	}
	return result, nil
})
