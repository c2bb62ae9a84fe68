package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/git"
	"collab/gitstate/store"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// remoteName stands for the endpoint in git's arguments, where a URL's password would show.
const remoteName = "collab-state-remote"

// systemGit runs git in a scratch repository, with the user's own settings for reaching the remote.
type systemGit struct {
	Options
	config git.Config
	sshEnv func() []string
	// credentials is nil unless the remote is reached over HTTP with no Authorization header of the user's.
	credentials *credentials
	// limited says that a read without credentials was throttled.
	limited atomic.Bool
}

func newSystemGit(options Options, config git.Config) *systemGit {
	t := &systemGit{Options: options, config: carriedConfig(config, options.Endpoint), sshEnv: sync.OnceValue(func() []string { return sshEnv(options, config) })}
	ownHeader := slices.ContainsFunc(config, func(s git.Setting) bool {
		return strings.HasSuffix(s.Key, ".extraheader") && strings.HasPrefix(strings.ToLower(s.Value), "authorization:")
	})
	if t.overHTTP() && !ownHeader {
		t.credentials = newCredentials(options)
	}
	return t
}

func (t *systemGit) overHTTP() bool { return strings.HasPrefix(parse(t.Endpoint.URL).Scheme, "http") }

// carriedConfig repeats what the user's repository says about reaching remotes, since a scratch
// repository sees neither its config nor the includes that depend on its path.
func carriedConfig(config git.Config, endpoint Endpoint) git.Config {
	carried := git.Config{{Key: "credential.helper"}, {Key: "http.lowspeedlimit", Value: "1"}, {Key: "http.lowspeedtime", Value: "20"}}
	var replayed git.Config
	for _, setting := range config {
		section, _, _ := strings.Cut(setting.Key, ".")
		option, ofRemote := strings.CutPrefix(setting.Key, "remote."+endpoint.Name+".")
		switch {
		case ofRemote && slices.Contains([]string{"uploadpack", "receivepack", "proxy", "proxyauthmethod", "vcs"}, option):
			replayed = append(replayed, git.Setting{Key: "remote." + remoteName + "." + option, Value: setting.Value})
		case slices.Contains([]string{"http", "credential", "protocol", "ssh"}, section),
			setting.Key == "core.sshcommand", setting.Key == "core.gitproxy":
			if strings.HasSuffix(setting.Key, ".extraheader") {
				// An empty value clears the list, so that a global header is not sent twice.
				carried = append(carried, git.Setting{Key: setting.Key})
			}
			replayed = append(replayed, setting)
		}
	}
	return append(slices.Concat(carried, replayed),
		git.Setting{Key: "remote." + remoteName + ".url", Value: endpoint.URL},
		git.Setting{Key: "remote." + remoteName + ".pushurl", Value: endpoint.PushURL},
		// The URLs are already rewritten; the longest rule wins, and these keep them as they are.
		git.Setting{Key: "url." + endpoint.URL + ".insteadof", Value: endpoint.URL},
		git.Setting{Key: "url." + endpoint.PushURL + ".insteadof", Value: endpoint.PushURL},
	)
}

func configEnv(config git.Config) []string {
	env := []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(config))}
	for i, setting := range config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting.Value))
	}
	return env
}

func (t *systemGit) Name() string { return "git" }

// Reconnect has nothing to do: a shared SSH connection notices by itself that it is dead.
func (t *systemGit) Reconnect() {}

// command prepares a run of git. Git sends a login only after a 401; given one, it sends it at once.
func (t *systemGit) command(scratch *store.Scratch, user *login, args ...string) git.Command {
	config := t.config
	if user != nil {
		address := parse(t.Endpoint.URL)
		address.User = nil
		scope := "http." + address.String()
		// Git would carry the header along to wherever a redirect leads.
		config = append(slices.Clip(config), git.Setting{Key: scope + ".extraheader", Value: "Authorization: " + user.header()}, git.Setting{Key: scope + ".followredirects", Value: "false"})
	}
	command := scratch.Command(args...)
	// A relative path in the user's settings, such as a key's, starts at their worktree.
	command.Dir, command.Env = t.Repo.Dir(), slices.Concat(command.Env, configEnv(config), t.sshEnv())
	return command
}

// Fetch signs its reads once the host has throttled an anonymous one, for as long as that works.
func (t *systemGit) Fetch(ctx context.Context, request Fetch) (tip store.Hash, err error) {
	if !t.limited.Load() {
		tip, err = t.fetch(ctx, request, nil)
		if t.credentials == nil || !fault.Is(err, fault.Throttled) {
			return tip, err
		}
	}
	user := t.credentials.offer(ctx, nil)
	if user == nil && err != nil {
		return tip, err
	}
	tip, signedErr := t.fetch(ctx, request, user)
	works := user != nil && (signedErr == nil || fault.Is(signedErr, fault.Throttled))
	if wasLimited := t.limited.Swap(works); signedErr == nil && works && !wasLimited {
		_ = t.credentials.approve(ctx, user) // The read has succeeded either way.
	}
	if fault.Is(signedErr, fault.Denied) {
		t.credentials.forget(user)
	}
	if signedErr != nil && err != nil {
		return tip, err
	}
	return tip, signedErr
}

// runFetch runs git fetch, which may bring at most limit bytes.
func (t *systemGit) runFetch(ctx context.Context, scratch *store.Scratch, user *login, limit int64, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance", "--update-shallow"}
	return scratch.Cap(ctx, limit, t.command(scratch, user, append(fetch, args...)...).Run)
}

// runPush runs git push in a scratch repository of its own, and returns git's report.
func (t *systemGit) runPush(ctx context.Context, args []string, boundary []store.Hash, borrow ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	scratch, err := t.Store.Scratch(boundary, borrow...)
	if err != nil {
		return "", err
	}
	defer scratch.Remove()
	push := []string{"push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}
	return t.command(scratch, nil, append(push, args...)...).Run(ctx)
}

func (t *systemGit) fetch(ctx context.Context, request Fetch, user *login) (store.Hash, error) {
	const fetched = "refs/fetched"
	scratch, err := t.Store.Scratch([]store.Hash{request.Have})
	if err != nil {
		return store.Hash{}, err
	}
	defer scratch.Remove()
	var args []string
	if request.Depth > 0 {
		args = append(args, fmt.Sprint("--depth=", request.Depth))
	}
	err = t.runFetch(ctx, scratch, user, store.MaxPack, append(args, remoteName, "+"+t.ref()+":"+fetched)...)
	if strings.Contains(git.Stderr(err), "couldn't find remote ref") {
		return store.Hash{}, t.confirmAbsent(ctx, scratch, user)
	}
	if err != nil {
		return store.Hash{}, t.failure(err)
	}
	// What git fetched is stored with the same checks and limits as any other pack.
	if err := scratch.ReadPacks(func(pack io.Reader) error { return t.Store.Ingest(ctx, pack) }); err != nil {
		return store.Hash{}, err
	}
	return scratch.Ref(fetched)
}

// confirmAbsent checks that it was git that said that there is no such branch.
func (t *systemGit) confirmAbsent(ctx context.Context, scratch *store.Scratch, user *login) error {
	if !t.overHTTP() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	heads, err := t.command(scratch, user, "ls-remote", "--heads", remoteName).RunOverHTTP(ctx, scratch.Dir())
	switch {
	case err != nil:
		return t.failure(err)
	case strings.Contains(heads+"\n", "\t"+t.ref()+"\n"):
		return t.Endpoint.interrupted("it gave two answers about the branch")
	default:
		return nil
	}
}

func (t *systemGit) Push(ctx context.Context, request Push) error {
	if request.Stored != nil {
		if err := request.Stored(); err != nil {
			return err
		}
	}
	if request.Offer != nil {
		if err := t.Store.Put(ctx, request.Offer.Objects); err != nil {
			return err
		}
	}
	return t.push(ctx, t.updates(request), request.Offer)
}

func (t *systemGit) CheckWrite(ctx context.Context, tip store.Hash) error {
	err := t.push(ctx, []RefUpdate{{Ref: t.ref(), Old: tip, New: tip}}, nil, "--dry-run")
	if _, reached := errors.AsType[*Rejection](err); reached {
		return nil
	}
	return err
}

func (t *systemGit) push(ctx context.Context, updates []RefUpdate, offer *OfferUpdate, args ...string) error {
	boundary, borrow := []store.Hash{updates[0].Old}, []string(nil)
	if len(updates) > 1 {
		args, borrow = append(args, "--atomic"), []string{filepath.Join(t.Repo.Common, "objects")}
		shallow, _ := os.ReadFile(filepath.Join(t.Repo.Common, "shallow")) // Most clones have none.
		for commit := range strings.FieldsSeq(string(shallow)) {
			boundary = append(boundary, plumbing.NewHash(commit))
		}
	}
	refspecs := []string{remoteName}
	for _, update := range updates {
		args = append(args, "--force-with-lease="+update.Ref+":"+unlessZero(update.Old))
		refspecs = append(refspecs, unlessZero(update.New)+":"+update.Ref)
	}
	if offer != nil {
		refspecs = append(refspecs, "+"+unlessZero(offer.New)+":"+t.offerRef(offer.Machine))
	}
	out, err := t.runPush(ctx, append(args, refspecs...), boundary, borrow...)
	return t.pushResult(out, err, offer)
}

func unlessZero(hash store.Hash) string {
	if hash.IsZero() {
		return ""
	}
	return hash.String()
}

// pushResult reads `git push --porcelain`. "Up to date" is success: a commit holds its operation's
// random id, so a remote that has this very commit has applied this operation.
func (t *systemGit) pushResult(out string, err error, offer *OfferUpdate) error {
	said := git.Stderr(err)
	var stale []string
	accepted, rejected := false, false
	for line := range strings.SplitSeq(out, "\n") {
		fields := strings.SplitN(line, "\t", 3)
		if len(fields) < 3 {
			continue
		}
		_, ref, _ := strings.Cut(fields[1], ":")
		if offer != nil && ref == t.offerRef(offer.Machine) {
			offer.Taken = fields[0] != "!"
			continue
		}
		accepted = accepted || ref == t.ref() && fields[0] != "!"
		if fields[0] == "!" && strings.Contains(fields[2], "rejected]") {
			rejected, said = true, said+"\n"+ref+" "+fields[2]
		}
		if strings.Contains(fields[2], "(stale info)") {
			stale = append(stale, ref)
		}
	}
	switch {
	case rejected:
		result := rejection(t.ref(), said)
		result.Stale = append(result.Stale, stale...)
		return result
	case accepted:
		return nil
	case strings.Contains(said, "does not support --atomic"):
		return ErrNoAtomic
	case err == nil:
		return t.Endpoint.interrupted("git gave no verdict")
	default:
		return t.failure(err)
	}
}

// failure sorts git's words. What is not recognised may be transient, and may have been applied.
func (t *systemGit) failure(err error) error {
	err = store.Explain(err)
	if err == nil || isLocal(err) {
		return err
	}
	said := err.Error()
	if failed, ok := errors.AsType[*git.Error](err); ok {
		said, _, _ = strings.Cut(strings.ReplaceAll(failed.Stderr, remoteName, t.Endpoint.String()), "Please make sure you have")
	}
	switch {
	case text.Mentions(said, "mismatched algorithms", "object format", "hash algorithm"):
		return t.Endpoint.sha256()
	case text.Mentions(said, "error: 429", "http 429"), text.Mentions(said, "remote error:") && speaksOfLimits(said):
		return t.Endpoint.throttled()
	case text.Mentions(said, "authentication failed", "could not read username", "could not read password", "permission denied (", "host key verification failed", "error: 401", "http 401"):
		return t.Endpoint.unauthenticated(said)
	case text.Mentions(said, "error: 403", "http 403", "http 413", "not found", "denied", "not allowed", "read only", "read-only", "not authorized"):
		return t.Endpoint.refused(said)
	case text.Mentions(said, "could not resolve", "couldn't connect", "failed to connect", "connect to host", "unable to connect", "does not appear to be a git repository", "certificate", "unable to find remote helper"):
		return t.Endpoint.unreachable(said)
	default:
		return t.Endpoint.interrupted(said)
	}
}
