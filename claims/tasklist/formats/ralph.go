package formats

import (
	"cmp"

	"gopkg.in/yaml.v3"

	"collab/claims/tasklist"
)

// readRalph reads prd.json. A story that passes is done, and priority 1 comes first.
func readRalph(r *reader, document *yaml.Node) bool {
	stories := cmp.Or(child(document, "userStories"), child(document, "user_stories"), child(document, "stories"))
	if len(elements(stories)) == 0 || child(document, "userStories") == nil && child(elements(stories)[0], "passes") == nil {
		return false
	}
	r.Schema = tasklist.Schema{Name: "Ralph", Urgent: tasklist.LowFirst, OwnStates: tasklist.Always, Fields: map[string]tasklist.Field{"notes": tasklist.Section}}
	r.ignoreOthers(document, "userStories", "user_stories", "stories")
	r.readNode(stories, tasklist.Entry{})
	return true
}
