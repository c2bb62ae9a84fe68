package views

import (
	"cmp"
	"slices"

	"collab/claims"
	"collab/internal/domain/landings"
	"collab/internal/domain/overview"
	"collab/internal/domain/presence"
)

// people lists those who are around before those who are not. Without a clock, all are around.
func (b builder) people() overview.List[overview.Person] {
	everyone := participants(b.Reader)
	away := func(agent overview.Agent) int {
		if agent.State == presence.Offline {
			return 1
		}
		return 0
	}
	for _, person := range everyone {
		slices.SortStableFunc(person.Agents, func(x, y overview.Agent) int { return away(x) - away(y) })
	}
	slices.SortStableFunc(everyone, func(x, y Participant) int { return away(x.Agents[0]) - away(y.Agents[0]) })
	return overview.FirstAs(everyone, b.rows, func(person Participant) overview.Person {
		return overview.Person{Handle: person.Handle, Agents: overview.FirstAs(person.Agents, b.rows, b.rosterLine)}
	})
}

func (b builder) rosterLine(line overview.Agent) overview.Agent {
	record := b.Roster().Agent(line.Agent)
	var holds, lapsed []string
	for _, claim := range b.ClaimsOf(record) {
		if b.lapse(claim) == "" {
			holds = append(holds, claim.Task)
		} else {
			lapsed = append(lapsed, claim.Task)
		}
	}
	line.Claims, line.Lapsed = firstNames(holds), firstNames(lapsed)
	line.Role, line.Model, line.Activity = oneLine(line.Role), oneLine(line.Model), oneLine(line.Activity)
	if activity := record.Activity; activity != nil && activity.ETA > 0 {
		line.Until = activity.Since.Add(activity.ETA)
	}
	if record.Job != nil && !b.Now.Time.IsZero() { // The page shows none, and must read no task here.
		line.Job = b.job(record, slices.Contains(holds, record.Job.Task))
	}
	return line
}

func (b builder) job(agent *presence.Agent, holds bool) *overview.Job {
	doing, trouble := agent.Job.Say(holds, b.Now.Time)
	job := &overview.Job{Doing: doing, Trouble: excerpt(trouble)}
	for _, task := range b.Board().Tasks() {
		if task.FinishedBy == agent.ID && task.Status == claims.Done {
			job.Done++
		} else if task.FinishedBy == agent.ID && task.Status == claims.Failed {
			job.Failed = append(job.Failed, task.ID)
		}
	}
	job.Failed = firstNames(job.Failed)
	return job
}

func (b builder) conflicts() overview.List[overview.Conflict] {
	side := func(task string) string {
		for _, claim := range claims.All(b.View) {
			if claim.Task == task {
				return oneLine(task + " (" + claim.Holder + ")")
			}
		}
		return cmp.Or(oneLine(task), "the default branch")
	}
	return overview.FirstAs(landings.Collisions(b.View), b.rows, func(collision landings.Collision) overview.Conflict {
		paths := overview.FirstAs(collision.Files, overviewNames, oneLine)
		paths.Total += max(collision.More, 0)
		return overview.Conflict{Between: [2]string{side(collision.Task), side(collision.With)}, Paths: paths}
	})
}
