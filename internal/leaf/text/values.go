package text

import "collab/internal/leaf/fault"

// CheckJSONValues refuses JSON that has more keys and values than the limit. A parser builds all
// of them, at some hundred bytes each, before anything can be refused, so this only counts.
func CheckJSONValues(what, s string, limit int) error {
	values, quoted := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == ',' || c == ':' || c == '[' || c == '{'):
			values++
		}
	}
	return checkValues(what, values, limit)
}

// CheckYAMLValues refuses YAML that may have too many values, without parsing it. Only a parser
// can tell which marks are text, so each counts, and for two: it may bring a key and a value.
func CheckYAMLValues(what, s string, limit int) error {
	values := 0
	for i := range len(s) {
		switch s[i] {
		case ',', ':', '?', '[', '{':
			values += 2
		case '-':
			if i+1 == len(s) || s[i+1] <= ' ' || s[i+1] > '~' {
				values += 2
			}
		}
	}
	return checkValues(what, values, limit)
}

func checkValues(what string, values, limit int) error {
	if values <= limit {
		return nil
	}
	return fault.New(fault.TooLarge, "%s has too many entries and fields to be read at once.", sentenceCase(what)).WithHint("Split it, and give the parts one by one.")
}
