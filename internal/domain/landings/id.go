package landings

import "strings"

// IsID reports whether a text could have come from NewID, and so is safe in a path.
func IsID(id string) bool { return len(id) == 2*landingIDBytes && strings.Trim(id, hexDigits) == "" }
