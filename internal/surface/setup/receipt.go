package setup

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// A receipt stands in a skill's folder and says what setup wrote. That tells an older version of
// a file from an edited one, and setup's settings from the user's own.
type receipt struct {
	// Files has a digest for each name in the folder.
	Files    map[string]string `json:"files"`
	Settings []string          `json:"settings,omitempty"`

	dir string
}

func (r *receipt) path() string { return filepath.Join(r.dir, ".setup.json") }

// readReceipt reads the one for the skill under a client's folder.
func (p *plan) readReceipt(config string) *receipt {
	r := &receipt{dir: filepath.Join(config, "skills", "collab")}
	content, exists, err := read(r.path())
	p.fail(err)
	if exists && json.Unmarshal([]byte(content), r) != nil {
		p.fail(fault.New(fault.Invalid, "%s is damaged. Nothing was changed.", r.path()).WithHint("Delete it, then run this again."))
	}
	if r.Files == nil {
		r.Files = map[string]string{}
	}
	return r
}

func (r *receipt) added(setting string) bool { return slices.Contains(r.Settings, setting) }

func (r *receipt) add(setting string) {
	if !r.added(setting) {
		r.Settings = append(r.Settings, setting)
	}
}

// digest ignores line endings, which git may change in a checkout.
func digest(content string) string {
	return text.Digest(text.Newlines(content), 32)
}

// wholeFile plans a file that is collab's as a whole, unless the user has made it theirs.
func (p *plan) wholeFile(r *receipt, name, content string) {
	path := filepath.Join(r.dir, name)
	if isLink(path) {
		p.note("%s is a link, and was left alone.", path)
		return
	}
	p.edit(path, func(before string) (string, error) {
		found, wanted := digest(before), digest(content)
		switch {
		case before != "" && found != wanted && found != r.Files[name]:
			p.note("%s has been edited, and was kept. Delete it if you do not want your changes.", path)
			return before, nil
		case p.Undo:
			return "", nil
		}
		r.Files[name] = wanted
		if found == wanted {
			return before, nil
		}
		return content, nil
	})
}

// saveReceipt plans to store the receipt, or to remove it.
func (p *plan) saveReceipt(r *receipt) {
	p.edit(r.path(), func(before string) (string, error) {
		if p.Undo {
			return "", nil
		}
		encoded, err := json.MarshalIndent(r, "", "  ")
		if after := string(encoded) + "\n"; digest(after) != digest(before) {
			return after, err
		}
		return before, err
	})
}

// skill plans the short skill, under a folder such as .agents.
func (p *plan) skill(agents, content string) {
	r := p.readReceipt(agents)
	p.wholeFile(r, "SKILL.md", content)
	p.saveReceipt(r)
}
