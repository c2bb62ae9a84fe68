package transport

import (
	"context"
	"strings"
	"sync"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
)

// Remotes remembers git's configuration and where its remotes lead, for as long as none of its
// files changes. Until then it starts no process. It is safe for concurrent use.
type Remotes struct {
	Repo git.Repo

	mu        sync.Mutex
	config    git.Config
	files     []string
	stamp     string
	names     []string
	endpoints map[string]Endpoint
}

// Resolve is the package's Resolve, as of the configuration in force now.
func (r *Remotes) Resolve(ctx context.Context, name string) (Endpoint, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refresh(ctx); err != nil {
		return Endpoint{}, err
	}
	return r.resolve(ctx, name)
}

// Config is the configuration in force now.
func (r *Remotes) Config(ctx context.Context) (git.Config, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.refresh(ctx)
	return r.config, err
}

// All returns every configured remote.
func (r *Remotes) All(ctx context.Context) (all []Endpoint, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	if r.names == nil {
		out, err := r.Repo.Run(ctx, "remote")
		if err != nil {
			return nil, err
		}
		r.names = append([]string{}, strings.Fields(out)...)
	}
	for _, name := range r.names {
		if endpoint, err := r.resolve(ctx, name); err == nil {
			all = append(all, endpoint)
		} else if !fault.Is(err, fault.NoRemote) {
			return nil, err
		}
	}
	return all, nil
}

// Leading returns the name of a remote that leads to address: the usual one if it still does,
// or if no other does. Forking with gh, for one, renames origin and puts the fork in its place.
func (r *Remotes) Leading(ctx context.Context, address, usual string) string {
	if endpoint, err := r.Resolve(ctx, usual); err == nil && Canonical(endpoint.URL) == Canonical(address) {
		return usual
	}
	all, _ := r.All(ctx) // Resolving the usual one reports what is wrong.
	for _, endpoint := range all {
		if Canonical(endpoint.URL) == Canonical(address) {
			return endpoint.Name
		}
	}
	return usual
}

func (r *Remotes) refresh(ctx context.Context) error {
	if r.files != nil && disk.Stamp(r.files...) == r.stamp {
		return nil
	}
	config, files, err := r.Repo.ConfigAndFiles(ctx)
	if err != nil {
		r.files = nil
		return err
	}
	r.config = config
	// The stamp is older than any address, so a change in between is seen by the next call.
	r.files, r.stamp, r.names, r.endpoints = files, disk.Stamp(files...), nil, map[string]Endpoint{}
	return nil
}

func (r *Remotes) resolve(ctx context.Context, name string) (Endpoint, error) {
	if known, ok := r.endpoints[name]; ok {
		return known, nil
	}
	endpoint, err := Resolve(ctx, r.Repo, name)
	if err == nil {
		r.endpoints[name] = endpoint
	}
	return endpoint, err
}

// At is the endpoint for an address exactly as it is, without git's rewriting rules.
func At(address string) Endpoint { return Endpoint{Name: address, URL: address, PushURL: address} }
