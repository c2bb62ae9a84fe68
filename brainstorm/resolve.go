package brainstorm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// maxProblems is how many faults of a plan one refusal spells out.
const maxProblems = 30

// Round is a plan that has been checked, and cut down to what is new.
type Round struct {
	Topics []Topic
	// Tasks are ordered so that each comes after those it depends on.
	Tasks   []*NewTask
	Credits []Credit
	Skipped []Skip
	// Conventions are for the team's brief.
	Conventions []Convention
}

// NewTask is a task to be added. Its For is as the plan has it: the caller knows who is there.
// While a plan is checked, one that has an id stands for a task that is there already.
type NewTask struct {
	*claims.Task

	sides []Side
	after []*NewTask
	label string
}

func isNew(task *NewTask) bool { return task.ID == "" }

// Credit adds ideas and their authors to a task that exists.
type Credit struct {
	Task         string   `json:"task"`
	Ideas        []string `json:"ideas"`
	Contributors []string `json:"contributors"`
	// Quotes are the ideas' words, for the end of the task's body.
	Quotes string `json:"-"`
}

// Empty reports whether the round changes nothing.
func (r *Round) Empty() bool {
	return len(r.Tasks)+len(r.Credits)+len(r.Skipped)+len(r.Conventions) == 0
}

// A resolver collects every fault of a plan, so that its writer can fix them in one go.
type resolver struct {
	*Ledger
	round    Round
	cited    map[string]bool
	problems []string
}

// Resolve checks a plan against the ideas as they are now. If none is pending any more, the
// round is empty: someone else got there first.
func (l *Ledger) Resolve(plan *Plan) (*Round, error) {
	r := &resolver{Ledger: l, cited: map[string]bool{}}
	r.round.Topics = plan.Topics
	tasks := r.tasks(plan.Tasks)
	r.merges(plan.Merges)
	r.conventions(plan.Brief)
	r.skips(plan.Skipped)
	r.order(tasks)
	var omitted []string
	for _, idea := range l.Pending {
		if !r.cited[idea.ID] {
			omitted = append(omitted, fmt.Sprintf("It leaves out %s: %s", idea.ID, text.Line(idea.Text, 70)))
		}
	}
	problems := slices.Concat(r.problems, omitted)
	switch basis := strings.TrimSpace(plan.Basis); {
	case basis != "" && !strings.EqualFold(basis, l.Basis) && len(l.Pending) > 0:
		return nil, fault.New(fault.Outdated, "The plan was made before the latest input or consolidation: its basis is %s, and now it is %s.%s", text.Line(basis, 40), l.Basis, bullets(problems)).
			WithHint("Read the pending ideas with `collab brainstorm show --pending`, update the plan and its basis, and try again.")
	case len(problems) > 0:
		return nil, fault.New(fault.Invalid, "The plan was refused, and nothing was changed.%s", bullets(problems)).
			WithHint("Mend the plan and try again. Each idea goes in a task, in merges, in brief, or in skipped with a reason; `collab brainstorm show` has the ids.")
	case len(l.Pending) == 0:
		return &Round{}, nil
	}
	return &r.round, checkTexts(plan)
}

func bullets(problems []string) string {
	if len(problems) > maxProblems {
		problems = append(slices.Clip(problems[:maxProblems]), fmt.Sprintf("There are %d more.", len(problems)-maxProblems))
	}
	return strings.Join(append([]string{""}, problems...), "\n- ")
}

func checkTexts(plan *Plan) (err error) {
	for _, topic := range plan.Topics {
		err = cmp.Or(err, text.Require("the name of a topic", topic.Name), text.Check("the summary of a topic", topic.Summary))
	}
	for _, skip := range plan.Skipped {
		err = cmp.Or(err, text.Check("the reason for skipping "+skip.Idea, skip.Reason))
	}
	for _, task := range plan.Tasks {
		parts := []string{task.Title, task.Category, task.Body}
		for _, side := range task.Sides {
			parts = append(parts, side.Position)
		}
		err = cmp.Or(err, text.Check("the task "+text.Line(task.Key, 40)+" in the plan", strings.Join(parts, "\n")))
	}
	return err
}

func (r *resolver) problem(format string, args ...any) {
	r.problems = append(r.problems, fmt.Sprintf(format, args...))
}

// cite looks ideas up, and counts them as accounted for.
func (r *resolver) cite(where string, ids []string) []Idea {
	var ideas []Idea
	for _, id := range ids {
		id = strings.ToLower(strings.TrimSpace(id))
		if place, exists := r.place[id]; exists {
			r.cited[id] = true
			ideas = append(ideas, r.Ideas[place])
		} else {
			r.problem("%s cites %s, and there is no such idea.", where, text.Line(id, 80))
		}
	}
	return list.Distinct(ideas)
}

func (r *resolver) tasks(planned []PlannedTask) []*NewTask {
	tasks, byKey := make([]*NewTask, len(planned)), map[string]*NewTask{}
	for i, plan := range planned {
		tasks[i] = r.task(plan, i)
		key := wording(plan.Key)
		if key != "" && byKey[key] != nil {
			r.problem("Two tasks have the key %s.", text.Line(plan.Key, 40))
		}
		byKey[key] = tasks[i]
	}
	for i, plan := range planned {
		for _, name := range plan.After {
			if dependency := byKey[wording(name)]; dependency != nil && wording(name) != "" {
				tasks[i].after = append(tasks[i].after, dependency)
			} else if existing := r.board.Find(name); existing != nil {
				tasks[i].after = append(tasks[i].after, &NewTask{Task: existing})
			} else {
				r.problem("Task %s comes after %q, which is neither a key in the plan nor a task.", tasks[i].label, text.Line(name, 40))
			}
		}
	}
	isLast := func(plan PlannedTask) bool { return plan.Last }
	if len(list.Keep(planned, isLast)) > 1 {
		r.problem("Only one task can be last.")
	} else if i := slices.IndexFunc(planned, isLast); i >= 0 {
		r.putLast(tasks[i], tasks)
	}
	return tasks
}

func (r *resolver) task(plan PlannedTask, place int) *NewTask {
	title := text.SingleSpaced(plan.Title)
	task := &NewTask{
		Task:  &claims.Task{Title: tree.Text(title), Category: text.Line(plan.Category, maxTopicBytes), Priority: plan.Priority, Paths: plan.Paths},
		label: fmt.Sprintf("%q", text.Line(cmp.Or(plan.Key, plan.Title, fmt.Sprint("number ", place+1)), 50)),
	}
	where := "Task " + task.label
	if title == "" || utf8.RuneCountInString(title) > maxTitleGiven {
		r.problem("%s needs a title of 1 to %d characters.", where, maxTitleGiven)
	}
	labels, err := claims.ParseLabels(plan.Labels)
	if err != nil {
		r.problem("%s: %s", where, err)
	}
	task.For, task.Labels = strings.TrimSpace(plan.For), labels
	if strings.TrimSpace(plan.Type) == "" && len(plan.Sides) > 0 {
		plan.Type = string(claims.Decision)
	}
	if task.Type, err = claims.ParseType(plan.Type); err != nil {
		r.problem("%s has the type %q, which is not coding, research or decision.", where, text.Line(plan.Type, 40))
	}
	ideas := r.cite(where, plan.Ideas)
	for _, side := range plan.Sides {
		holders := r.cite(where, side.Ideas)
		if strings.TrimSpace(side.Position) == "" || len(side.Ideas) == 0 {
			r.problem("%s has a side without a position, or without ideas.", where)
		}
		ideas = append(ideas, holders...)
		task.sides = append(task.sides, Side{Position: side.Position, Ideas: idsOf(holders)})
	}
	if len(plan.Sides) == 1 || len(plan.Sides) > 0 && task.Type != claims.Decision {
		r.problem("%s has sides, so it must be a decision with two or more.", where)
	}
	ideas = list.Distinct(ideas)
	task.Ideas, task.Contributors = idsOf(ideas), authorsOf(ideas)
	task.Body = tree.Text(r.body(plan.Body, task, ideas))
	task.Task = cmp.Or(r.sameAs(title, ideas), task.Task)
	return task
}

// sameAs finds the existing task that a planned one repeats, as happens when last round's plan is
// extended and given again. Any new ideas in it are credited to that task.
func (r *resolver) sameAs(title string, ideas []Idea) *claims.Task {
	var earlier []string
	fresh := false
	for _, idea := range ideas {
		earlier = append(earlier, r.tasksOf[idea.ID]...)
		fresh = fresh || len(r.tasksOf[idea.ID]) == 0
	}
	if namesake := r.byTitle[wording(title)]; namesake != nil && (!fresh || slices.Contains(earlier, namesake.ID)) {
		r.credit(namesake.ID, ideas)
		return namesake
	}
	if !fresh && len(earlier) > 0 {
		return r.board.Find(earlier[0])
	}
	return nil
}

func (r *resolver) merges(merges []Merge) {
	for _, merge := range merges {
		ideas := r.cite("The merge into "+text.Line(merge.Task, 40), merge.Ideas)
		if task := r.board.Find(merge.Task); task != nil {
			r.credit(task.ID, ideas)
		} else {
			r.problem("It merges ideas into %q, and there is no such task.", text.Line(merge.Task, 40))
		}
	}
}

func (r *resolver) credit(task string, ideas []Idea) {
	ideas = list.Keep(ideas, func(idea Idea) bool { return !slices.Contains(r.tasksOf[idea.ID], task) })
	if len(ideas) > 0 {
		r.round.Credits = append(r.round.Credits, Credit{Task: task, Ideas: idsOf(ideas), Contributors: authorsOf(ideas), Quotes: quotes(ideas)})
	}
}

func (r *resolver) skips(skips []Skip) {
	for _, skip := range skips {
		used := r.cited[strings.ToLower(strings.TrimSpace(skip.Idea))]
		for _, idea := range r.cite("The list of skipped ideas", []string{skip.Idea}) {
			if strings.TrimSpace(skip.Reason) == "" {
				r.problem("It skips %s without a reason.", idea.ID)
			} else if !used && r.isPending(idea.ID) {
				r.round.Skipped = append(r.round.Skipped, Skip{Idea: idea.ID, Reason: text.Line(skip.Reason, 300)})
			}
		}
	}
}

// order keeps the plan's order as far as dependencies allow, and numbers the tasks in it.
func (r *resolver) order(tasks []*NewTask) {
	ordered, cycle := list.InOrder(list.Keep(tasks, isNew), func(task *NewTask) []*NewTask { return list.Keep(task.after, isNew) })
	if cycle != nil {
		labels := list.Map(cycle, func(task *NewTask) string { return task.label })
		r.problem("It has a cycle: %s.", text.Line(strings.Join(labels, " after "), 500))
	}
	for i, task := range ordered {
		task.ID = "T" + strconv.Itoa(r.board.NextNumber()+i)
		task.After = list.Distinct(list.Map(task.after, func(before *NewTask) string { return before.ID }))
	}
	r.round.Tasks = ordered
}

func authorsOf(ideas []Idea) []string {
	return list.Distinct(list.Map(ideas, func(idea Idea) string { return idea.Author }))
}
