package spec

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"

	"collab/internal/leaf/list"
)

// ForAgent spells a mention as a tool call, like show(action="task", id="T4"). One that no tool
// can make is left to the agent's user.
func ForAgent(m Mention) string {
	tool, callable := m.Op.Tool, m.Whole
	var arguments []string
	if tool.Action != tool.Name {
		arguments = append(arguments, "action="+strconv.Quote(tool.Action))
	}
	for _, given := range m.Given {
		callable = callable && given.ForAgents
		arguments = append(arguments, given.Name+"="+given.literal())
	}
	if tool.Name == "" || !callable {
		return "`" + m.Command + "` (ask the user to run it)"
	}
	return tool.Name + "(" + strings.Join(arguments, ", ") + ")"
}

func (g Given) literal() string {
	joined := strings.Join(g.Words, " ")
	switch g.Kind() {
	case reflect.Bool:
		return "true"
	case reflect.Int:
		return cmp.Or(joined, "N")
	case reflect.Slice:
		return "[" + strings.Join(list.Map(g.items(g.Words), strconv.Quote), ", ") + "]"
	default:
		return strconv.Quote(joined)
	}
}
