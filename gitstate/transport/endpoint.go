package transport

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"collab/gitstate/git"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Endpoint is a remote's address, after git's rewriting rules. Its URLs may hold credentials:
// show only String.
type Endpoint struct {
	// Name is the remote's name, or the URL that stood in for one.
	Name         string
	URL, PushURL string
}

func (e Endpoint) String() string { return text.Redact(e.URL) }

// Resolve looks up a remote by name. A URL or an absolute path stands for itself.
func Resolve(ctx context.Context, repo git.Repo, name string) (Endpoint, error) {
	endpoint := Endpoint{Name: name}
	var lookups errgroup.Group
	lookup := func(into *string, args ...string) {
		lookups.Go(func() (err error) {
			*into, err = repo.Run(ctx, append(args, "--", name)...)
			return err
		})
	}
	if strings.Contains(name, ":") || filepath.IsAbs(name) {
		lookup(&endpoint.URL, "ls-remote", "--get-url")
	} else {
		lookup(&endpoint.URL, "remote", "get-url")
		lookup(&endpoint.PushURL, "remote", "get-url", "--push")
	}
	if err := lookups.Wait(); git.ExitCode(err) == 2 {
		return Endpoint{}, fault.New(fault.NoRemote, "This repository has no remote named %q.", name).
			WithHint("Add the one your team shares: git remote add %s URL (or name another with --remote NAME)", text.ShellWord(name))
	} else if err != nil {
		return Endpoint{}, err
	}
	endpoint.URL, endpoint.PushURL = absolute(repo, endpoint.URL), absolute(repo, endpoint.PushURL)
	switch {
	case endpoint.PushURL == "":
		endpoint.PushURL = endpoint.URL
	case Canonical(endpoint.PushURL) != Canonical(endpoint.URL):
		// A compare-and-swap must read the repository that it writes.
		endpoint.URL = endpoint.PushURL
	}
	return endpoint, nil
}

// absolute makes a relative path mean the same from every worktree.
func absolute(repo git.Repo, address string) string {
	if address == "" || !IsPath(address) || filepath.IsAbs(address) || strings.HasPrefix(address, "~") {
		return address
	}
	if filepath.Base(repo.Common) == ".git" {
		return filepath.Join(filepath.Dir(repo.Common), address)
	}
	return filepath.Join(repo.Dir(), address)
}

// IsPath reports whether git takes the address for a folder on this machine.
func IsPath(address string) bool {
	colon := strings.IndexByte(address, ':')
	return colon < 0 || strings.Contains(address[:colon], "/") || filepath.VolumeName(address) != ""
}

// parse reads a URL, or the `user@host:path` spelling of an SSH one.
func parse(address string) *url.URL {
	if IsPath(address) {
		return &url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Clean(address))}
	}
	host, path, _ := strings.Cut(address, ":")
	if bracketed, rest, ok := strings.Cut(address, "]:"); ok && strings.Contains(host, "[") {
		host, path = bracketed+"]", rest
	}
	if !strings.HasPrefix(path, "//") && !strings.HasPrefix(path, ":") {
		return &url.URL{Scheme: "ssh", Host: host[strings.LastIndexByte(host, '@')+1:], Path: "/" + strings.TrimPrefix(path, "/")}
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Opaque == "" {
		return parsed
	}
	return &url.URL{Path: text.Redact(address)}
}

// Canonical is the same for every spelling of one repository's address: SSH or HTTPS, with or
// without a user, a port or `.git`.
func Canonical(address string) string {
	parsed := parse(address)
	host, path := strings.ToLower(parsed.Hostname()), strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), ".git")
	if host == "" {
		return strings.TrimRight(path, "/")
	}
	// Some hosts serve SSH under another name, and Azure under another path too.
	if plain := strings.TrimPrefix(strings.TrimPrefix(host, "ssh."), "altssh."); slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "dev.azure.com"}, plain) {
		host = plain
	}
	if host == "dev.azure.com" {
		path = strings.Replace(strings.TrimPrefix(path, "/v3"), "/_git/", "/", 1)
	}
	return host + strings.ToLower(path)
}
