package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	// maxBase bounds an object that is inflated only as the base of a delta.
	maxBase = 32 << 20
	// recentBytes bounds the inflated objects that a pack keeps, since deltas share their bases.
	recentBytes = 4 << 20
)

// packFile reads single objects from a pack that git has indexed, and so checked. It learns
// each object's size before inflating it, which go-git's own reader does not.
type packFile struct {
	file    *os.File
	index   *idxfile.MemoryIndex
	scanner *packfile.Scanner
	recent  map[int64]Object
	held    int
}

func openPack(index string) (*packFile, error) {
	indexFile, err := os.Open(index)
	if err != nil {
		return nil, err
	}
	defer indexFile.Close()
	pack := &packFile{index: idxfile.NewMemoryIndex(), recent: map[int64]Object{}}
	if err := idxfile.NewDecoder(bufio.NewReader(indexFile)).Decode(pack.index); err != nil {
		return nil, err
	}
	if pack.file, err = os.Open(strings.TrimSuffix(index, ".idx") + ".pack"); err != nil {
		return nil, err
	}
	pack.scanner = packfile.NewScanner(pack.file)
	return pack, nil
}

func (p *packFile) read(offset int64, limit int) (Object, error) {
	if object, ok := p.recent[offset]; ok && len(object.Data) <= limit {
		return object, nil
	}
	header, err := p.scanner.SeekObjectHeader(offset)
	if err != nil {
		return Object{}, err
	}
	object, err := inflate(p.scanner, header, limit, func() (Object, error) {
		base := header.OffsetReference
		if header.Type == plumbing.REFDeltaObject {
			if base, err = p.index.FindOffset(header.Reference); err != nil {
				return Object{}, err
			}
		}
		return p.read(base, maxBase)
	})
	if err != nil {
		return Object{}, err
	}
	if p.held += len(object.Data) + 100; p.held > recentBytes {
		p.recent, p.held = map[int64]Object{}, len(object.Data)
	}
	p.recent[offset] = object
	return object, nil
}

// inflate reads the object whose header the scanner has just returned, and applies it to its
// base if it is a delta.
func inflate(scanner *packfile.Scanner, header *packfile.ObjectHeader, limit int, base func() (Object, error)) (Object, error) {
	if header.Length < 0 || header.Length > maxBase || !header.Type.IsDelta() && header.Length > int64(limit) {
		return Object{}, ErrTooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, header.Length))
	// The scanner stops at the length that the header gives.
	if _, _, err := scanner.NextObject(content); err != nil {
		return Object{}, err
	}
	if !header.Type.IsDelta() {
		return Object{Type: header.Type, Data: content.Bytes()}, nil
	}
	delta := content.Bytes()
	_, skip := binary.Uvarint(delta)
	if size, _ := binary.Uvarint(delta[max(skip, 0):]); size > uint64(limit) {
		return Object{}, ErrTooLarge
	}
	object, err := base()
	if err != nil {
		return Object{}, err
	}
	data, err := packfile.PatchDelta(object.Data, delta)
	return Object{Type: object.Type, Data: data}, err
}
