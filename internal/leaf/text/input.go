// Package text checks what people write on its way in, and keeps it inert on its way out.
package text

import (
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"collab/internal/leaf/fault"
)

// Limits on input, in bytes.
const (
	MaxText   = 64 << 10
	MaxImport = 8 << 20
)

// Read reads a user's file of at most limit bytes as UTF-8, or as UTF-16 if it has a byte
// order mark. Line endings are kept. what names the input in errors.
func Read(r io.Reader, what string, limit int) (string, error) {
	raw, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return "", fault.New(fault.Invalid, "Cannot read %s: %w.", what, err).WithHint("Give the path of a text file, or - for standard input.")
	}
	if len(raw) > limit {
		return "", tooLarge(what, limit)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil || !isText(string(decoded)) {
		return "", notText(what)
	}
	return string(decoded), nil
}

// Check refuses text that must not reach the branch: too long, not text, or holding a secret.
func Check(what, s string) error {
	if len(s) > MaxText {
		return tooLarge(what, MaxText)
	}
	if !isText(s) {
		return notText(what)
	}
	return CheckSecrets(what, s)
}

// Require is Check for text that cannot be left blank.
func Require(what, s string) error {
	if strings.TrimSpace(s) == "" {
		return fault.New(fault.Invalid, "%s is empty.", sentenceCase(what)).WithHint("Give some text.")
	}
	return Check(what, s)
}

// CheckCount refuses a negative number of things.
func CheckCount(what string, n int64) error {
	if n < 0 {
		return fault.New(fault.Invalid, "%s cannot be negative.", sentenceCase(what)).WithHint("Give a number such as 50.")
	}
	return nil
}

// Newlines turns CRLF and CR line endings into LF.
func Newlines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func notText(what string) error {
	return fault.New(fault.Invalid, "%s is not UTF-8 text.", sentenceCase(what)).WithHint("Save it as UTF-8 and try again.")
}

func tooLarge(what string, limit int) error {
	return fault.New(fault.TooLarge, "%s is over the limit of %s.", sentenceCase(what), Size(limit)).
		WithHint("Shorten or split it, or commit it with your code and point to it.")
}

// sentenceCase capitalises a leading article, and leaves a file's name as it is spelled.
func sentenceCase(what string) string {
	if rest, ok := strings.CutPrefix(what, "the "); ok {
		return "The " + rest
	}
	return what
}
