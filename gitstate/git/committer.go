package git

import (
	"context"
	"strings"
)

// Committer is who the user's own commits are by, with another address if email is set. It fails
// where git would guess from the machine's name.
func (r Repo) Committer(ctx context.Context, email string) (Person, error) {
	command := r.Command("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
	if email != "" {
		command.Env = append(command.Env, "GIT_COMMITTER_EMAIL="+email)
	}
	ident, err := command.Run(ctx)
	name, rest, _ := strings.Cut(ident, " <")
	email, _, _ = strings.Cut(rest, ">")
	return Person{Name: name, Email: email}, err
}
