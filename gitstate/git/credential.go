package git

import (
	"os"
	"strings"
)

// After one 401 git tells every credential helper to erase the login, although the host may only
// be having a bad moment. Any command can get there, since a partial clone fetches what it lacks.
// So git is given one helper in place of the user's, which passes on everything but "erase".
const (
	// parameters is where git keeps its -c settings, which outrank all others.
	parameters = "GIT_CONFIG_PARAMETERS"
	// userParameters keeps the user's own value, for the helper and for a collab that a hook starts.
	userParameters = "COLLAB_GIT_PARAMETERS"

	neverErase = `!f() { export ` + parameters + `="$` + userParameters + `"; ` +
		`case "$1" in get) git credential fill;; store) git credential approve;; esac; }; f`
	// With the path, the inner git can match settings for one repository. It drops the path as usual.
	neverEraseSettings = `'credential.helper=' 'credential.helper=` + neverErase + `' 'credential.usehttppath=true'`
)

// credentialEnv keeps a run of git from erasing a stored login.
func credentialEnv(verb string) []string {
	own, nested := os.LookupEnv(userParameters)
	if !nested {
		own = os.Getenv(parameters)
	}
	// These two must see the user's helpers, and reach no host.
	if verb == "config" || verb == "credential" {
		return []string{parameters + "=" + own}
	}
	return []string{userParameters + "=" + own, parameters + "=" + strings.TrimSpace(own+" "+neverEraseSettings)}
}
