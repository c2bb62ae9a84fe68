package presence

import (
	"maps"
	"path"
	"slices"
	"strings"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const rolesDir = "roles"

// Role is a brief for whoever joins in it, from roles/<name>.md or built in.
type Role struct {
	Name  string `json:"name"`
	Brief string `json:"brief"`
	// Skills come from a line of the brief that starts with "Skills:".
	Skills []string `json:"skills"`
	// Takes, from a line that starts with "Takes:", limits its agents to tasks of these labels or types.
	Takes   []string `json:"takes,omitempty"`
	BuiltIn bool     `json:"built_in"`
}

func builtInRoles() map[string]string {
	return map[string]string{
		"developer": "Take one ready task at a time with `collab next`, build it, and land it. When you meet a choice, " +
			"make it, record it with `collab flag add`, and go on.\n\nSkills: coding, debugging, design\n",
		"tester": "Try what has just landed (`collab log`) as a user would. Write tests that pin it down, and turn each " +
			"fault into a task that says how to reproduce it.\n\nSkills: testing, reproducing faults\n",
		"reviewer": "Read open decisions (`collab flags`) and work in review. Acknowledge what is sound, override what " +
			"is not, and tell the author why.\n\nSkills: code review, design\n",
	}
}

func newRole(name, brief string, builtIn bool) Role {
	return Role{Name: name, Brief: brief, Skills: listed(brief, "skills"), Takes: listed(strings.ToLower(brief), "takes"), BuiltIn: builtIn}
}

// listed returns the items of a brief's lines that start with a heading and a colon.
func listed(brief, heading string) []string {
	var items []string
	for line := range strings.SplitSeq(brief, "\n") {
		if start, rest, _ := strings.Cut(line, ":"); strings.EqualFold(strings.Trim(start, " *_-#"), heading) {
			items = append(items, strings.Split(rest, ",")...)
		}
	}
	return list.Without(list.Map(items, func(item string) string { return strings.Trim(item, " *_[].`") }), "")
}

// Roles returns the built-in roles and the team's own, which replace any of the same name.
func Roles(v *tree.View) (roles []Role, broken []tree.Broken) {
	byName := map[string]Role{}
	for name, brief := range builtInRoles() {
		byName[name] = newRole(name, brief, true)
	}
	for _, entry := range v.List(rolesDir) {
		file := path.Join(rolesDir, entry.Name)
		name, isMarkdown := strings.CutSuffix(strings.ToLower(entry.Name), ".md")
		if !isMarkdown {
			continue
		}
		data, err := v.Read(file)
		var brief string
		if err == nil {
			brief, err = text.Read(strings.NewReader(string(data)), "it", text.MaxText)
		}
		if err != nil {
			broken = append(broken, tree.Broken{Path: file, Reason: err.Error()})
			continue
		}
		byName[name] = newRole(name, text.Newlines(brief), false)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Role) int { return strings.Compare(a.Name, b.Name) }), broken
}

// FindRole returns one role.
func FindRole(v *tree.View, name string) (Role, error) {
	roles, _ := Roles(v)
	names := list.Map(roles, func(role Role) string { return role.Name })
	if i := slices.Index(names, Normal(name)); i >= 0 {
		return roles[i], nil
	}
	return Role{}, fault.New(fault.NotFound, "There is no role %q.", text.Line(name, 2*maxName)).
		WithHint("Choose one of %s, or define it: collab role set NAME FILE", text.Line(text.List(names, 12), 300))
}

// SaveRole stores a team's own role.
func SaveRole(tx *tree.Tx, name, brief string) Role {
	for _, entry := range tx.List(rolesDir) {
		if strings.EqualFold(entry.Name, name+".md") {
			tx.Delete(path.Join(rolesDir, entry.Name))
		}
	}
	brief = text.Newlines(brief)
	tx.Put(path.Join(rolesDir, name+".md"), []byte(brief))
	return newRole(name, brief, false)
}
