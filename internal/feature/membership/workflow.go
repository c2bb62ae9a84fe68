package membership

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

// Workflow is how work lands from this clone.
type Workflow struct {
	// Base is empty for the remote's default branch.
	Base     string         `json:"base"`
	Review   bool           `json:"review"`
	Commands []local.Choice `json:"commands"`
	// Suggested has the usual command for this kind of project, where none is set.
	Suggested map[local.CommandKind]string `json:"suggested,omitempty"`
}

var readSharedWorkflow = ops.Read(spec.Op{Name: "workflow"}, func(r *team.Reader, _ ops.None) (*session.Session, error) {
	return r.Session, r.Session.CheckReadable()
}, nil).ForMembers()

func readWorkflow(ctx context.Context, c *ops.Client) (Workflow, error) {
	record, err := ops.Do(ctx, c, readSharedWorkflow, ops.None{})
	if err != nil {
		return Workflow{}, err
	}
	return workflowOf(record, c.Service.Local, c.Caller.Repo.Top)
}

// workflowOf adds to the team's settings what a clone has set and approved, and what its checkout suggests.
func workflowOf(s *session.Session, clone local.Clone, checkout string) (Workflow, error) {
	way := Workflow{Base: s.Base, Review: s.Review, Suggested: map[local.CommandKind]string{}}
	usualVerify, usualSetup := session.Suggest(os.DirFS(checkout))
	for _, command := range []struct {
		kind            local.CommandKind
		proposed, usual string
	}{{local.Verify, s.TeamVerify, usualVerify}, {local.Setup, s.TeamSetup, usualSetup}} {
		choice, err := clone.Choose(command.kind, command.proposed)
		if err != nil {
			return way, err
		}
		way.Commands = append(way.Commands, choice)
		if choice.Command == "" && command.usual != "" {
			way.Suggested[command.kind] = command.usual
		}
	}
	return way, nil
}

// findings puts the workflow into words, for `doctor` and for a newcomer.
func (w *Workflow) findings() []Finding {
	review := "without review"
	if w.Review {
		review = "through review"
	}
	findings := []Finding{{"base", Pass, fmt.Sprintf("work lands on %s, %s", cmp.Or(w.Base, "the default branch"), review), ""}}
	for _, choice := range w.Commands {
		finding := Finding{Name: string(choice.Kind), Verdict: Pass}
		switch usual := w.Suggested[choice.Kind]; {
		case choice.Command == "" && usual != "":
			finding.Verdict, finding.Detail = Warn, "none"
			finding.Fix = fmt.Sprintf("This project may want one: `collab config team_%s %s`.", choice.Kind, text.ShellWord(usual))
		case choice.Command == "":
			finding.Detail = "none"
		case !choice.Approved:
			finding.Verdict, finding.Detail = Warn, "not approved on this clone: "+showCommand(choice)
			finding.Fix = "What needs it is refused until a person runs `collab trust`."
		case choice.Team:
			finding.Detail = "the team's: " + showCommand(choice)
		default:
			finding.Detail = "this clone's own: " + text.Exact(text.Redact(choice.Command))
		}
		findings = append(findings, finding)
	}
	return findings
}

func (r *DoctorResult) checkWorkflow(ctx context.Context, c *ops.Client) {
	switch way, err := readWorkflow(ctx, c); {
	case err == nil:
		r.Checks = append(r.Checks, way.findings()...)
	case fault.Is(err, fault.BrokenRecord): // The other checks report any other failure.
		r.passes("settings", "", err)
	}
}

func sayWorkflow(p *words.Printer, way Workflow) {
	for _, finding := range way.findings() {
		p.Line("%s%s: %s", strings.ToUpper(finding.Name[:1]), finding.Name[1:], finding.Detail)
		if finding.Fix != "" {
			p.Lines([]string{"  " + finding.Fix})
		}
	}
}
