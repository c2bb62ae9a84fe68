package text

import (
	"crypto/sha256"
	"encoding/hex"
)

// Digest is the first bytes, up to 32, of a text's SHA-256, in hex. Digests are stored, so it must not change.
func Digest(s string, bytes int) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:bytes])
}
