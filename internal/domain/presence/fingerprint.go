package presence

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Fingerprint stands for an e-mail address on the branch, without publishing it.
func Fingerprint(email string) string {
	return fmt.Sprintf("%.5x", sha256.Sum256([]byte(strings.ToLower(email))))
}
