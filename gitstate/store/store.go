// Package store is the private, shallow, bare repository that caches the state branch. Any
// number of goroutines and processes may use one store at once. It has no refs and no shallow
// file: every commit in it is complete, and a parent may simply be missing.
package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"collab/internal/leaf/disk"
)

// looseLimit is the most objects that are written as a file each; more go into a pack.
const looseLimit = 100

// Store is one cache folder.
type Store struct {
	dir string

	mu sync.Mutex
	// packs are those that are open, by the path of their index.
	packs map[string]*packFile
}

// Open names a store. Nothing is read or made until it is used.
func Open(dir string) *Store { return &Store{dir: dir, packs: map[string]*packFile{}} }

// Objects is the store's object folder.
func (s *Store) Objects() string { return filepath.Join(s.dir, "objects") }

func (s *Store) packDir() string { return filepath.Join(s.Objects(), "pack") }

func (s *Store) loosePath(hash Hash) string {
	name := hash.String()
	return filepath.Join(s.Objects(), name[:2], name[2:])
}

// Read returns an object's content, or ErrTooLarge without inflating it if it is over limit.
func (s *Store) Read(hash Hash, limit int) ([]byte, error) {
	object, err := s.object(hash, limit)
	return object.Data, err
}

// Has reports whether the object is here.
func (s *Store) Has(hash Hash) bool {
	_, err := s.object(hash, 0)
	return err == nil || errors.Is(err, ErrTooLarge)
}

func (s *Store) object(hash Hash, limit int) (Object, error) {
	object, err := s.packed(hash, limit)
	if errors.Is(err, ErrMissing) {
		object, err = s.loose(hash, limit)
	}
	if errors.Is(err, ErrMissing) {
		// Another process may have added a pack, or moved the object into one.
		if err = s.scanPacks(); err == nil {
			object, err = s.packed(hash, limit)
		}
	}
	if err != nil {
		return Object{}, fmt.Errorf("%s: %w", hash, err)
	}
	return object, nil
}

func (s *Store) loose(hash Hash, limit int) (Object, error) {
	file, err := os.Open(s.loosePath(hash))
	if errors.Is(err, fs.ErrNotExist) {
		return Object{}, ErrMissing
	}
	if err != nil {
		return Object{}, err
	}
	defer file.Close()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return Object{}, err
	}
	defer reader.Close()
	kind, size, err := reader.Header()
	if err != nil {
		return Object{}, err
	}
	if size < 0 || size > int64(limit) {
		return Object{}, ErrTooLarge
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(reader, data); err != nil {
		return Object{}, err
	}
	if reader.Hash() != hash {
		return Object{}, errors.New("its content does not match its name")
	}
	return Object{Hash: hash, Type: kind, Data: data}, nil
}

func (s *Store) packed(hash Hash, limit int) (Object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, pack := range s.packs {
		if offset, err := pack.index.FindOffset(hash); err == nil {
			object, err := pack.read(offset, limit)
			object.Hash = hash
			return object, err
		}
	}
	return Object{}, ErrMissing
}

// scanPacks opens the packs that have appeared, and closes those that are gone.
func (s *Store) scanPacks() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := disk.Paths(s.packDir())
	s.closePacksBut(paths)
	for _, index := range paths {
		if filepath.Ext(index) != ".idx" || s.packs[index] != nil {
			continue
		}
		pack, err := openPack(index)
		if err == nil {
			s.packs[index] = pack
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *Store) closePacksBut(kept []string) {
	for index, pack := range s.packs {
		if !slices.Contains(kept, index) {
			_ = pack.file.Close()
			delete(s.packs, index)
		}
	}
}

// Put stores objects. A commit must come after everything that it needs.
func (s *Store) Put(ctx context.Context, objects []Object) error {
	if len(objects) > looseLimit {
		return s.indexPack(ctx, bytes.NewReader(Pack(objects)))
	}
	var loose bytes.Buffer
	for _, object := range objects {
		loose.Reset()
		deflate(&loose, fmt.Appendf(nil, "%s %d\x00", object.Type, len(object.Data)), object.Data)
		if err := disk.Cache(s.loosePath(object.Hash), loose.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// Reset throws every object away.
func (s *Store) Reset() error {
	s.Close()
	return disk.Failure(os.RemoveAll(s.Objects()))
}

// Close releases open files. The store can still be used.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closePacksBut(nil)
}
