package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
)

// WriteJSON writes a value on one line, with <, > and & as they are. It also escapes the controls
// that JSON lets through, so the line is safe to print.
func WriteJSON(to io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	out := encoded.Bytes()
	steers := func(r rune) bool {
		return r >= unicode.MaxASCII && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	if bytes.ContainsFunc(out, steers) {
		out = nil
		for _, r := range encoded.String() {
			if steers(r) {
				out = fmt.Appendf(out, `\u%04x`, r)
			} else {
				out = append(out, string(r)...)
			}
		}
	}
	_, err := to.Write(out)
	return err
}
