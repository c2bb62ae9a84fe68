// Package offer lets one machine push the writes of all who lost the same race.
//
// A push also stores its operations, as an offer, under the machine's own ref. That part succeeds
// even if the branch has moved. The first loser in line then runs every offer, each in a commit of
// its own, and the others find their operations in the history.
//
// An offer is never applied twice, or after its owner has reported a refusal or a failure:
//
//   - An offer made on a tip may be carried only on top of the one push that moved the branch from
//     that tip, and not if its machine had a part in that push. See Push.Admits.
//   - It is carried whole or not at all, and only if each of its operations would change that state
//     with no other offer before it. Owner and carrier judge that alike, by what the offer records.
//   - While either of these may still come true, its owner reports nothing but an unknown outcome.
package offer

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"collab/gitstate/commits"
	"collab/gitstate/store"
	"collab/internal/leaf/list"
)

const (
	// File is the one file in an offer's commit.
	File = "offer.json"
	// MaxSize bounds that file, and MaxOps the operations in it.
	MaxSize = 64 << 10
	MaxOps  = 100
	// MaxAge is how long an offer is worth carrying. Safety does not rest on it.
	MaxAge = 15 * time.Second
)

// Offer is a machine's operations, and all that they depend on but the state.
type Offer struct {
	// Build names the program, since another might run the same operation differently.
	Build string `json:"build"`
	// Base is the tip that the operations were pushed on, in hex.
	Base    string `json:"base"`
	Machine string `json:"machine"`
	// Author is the name and address for the commit that carries it, as git writes them.
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
	// Observed is what the machine knew, such as its clock. Only the Runner reads it.
	Observed json.RawMessage `json:"observed"`
	Ops      []Op            `json:"ops"`

	// Hash names its commit.
	Hash store.Hash `json:"-"`
}

// Op is one operation. Only the Runner reads Call.
type Op struct {
	ID   string          `json:"id"`
	Call json.RawMessage `json:"call"`
}

// ErrMalformed is an offer that is to be ignored.
var ErrMalformed = errors.New("it is not a well-formed offer")

// On reports whether the offer was made on tip.
func (o *Offer) On(tip store.Hash) bool { return o.Base == tip.String() }

// IDs lists the operations.
func (o *Offer) IDs() []string { return list.Map(o.Ops, func(op Op) string { return op.ID }) }

// Seal makes the offer's commit, and sets Hash. The file comes first in objects.
func (o *Offer) Seal() (objects []store.Object, err error) {
	data, err := json.Marshal(o)
	if err == nil {
		_, err = Parse(data, store.Hash{})
	}
	if err != nil {
		return nil, err
	}
	file := store.NewObject(plumbing.BlobObject, data)
	folder := store.NewObject(plumbing.TreeObject, store.EncodeTree([]store.TreeEntry{{Name: File, Mode: filemode.Regular, Hash: file.Hash}}))
	draft := commits.Draft{Tree: folder.Hash, When: o.Time, Message: commits.SkipMarks + "writes that a teammate's push may carry\n\n"}
	commit := store.NewObject(plumbing.CommitObject, withMark(draft.Encode(o.Author, o.Author).Data, markFor(o.Build, o.Base)))
	o.Hash = commit.Hash
	return []store.Object{file, folder, commit}, nil
}

// A mark is the first ten bits of a commit's hash. An offer's is chosen to follow from its build
// and base, so that a list of refs shows who is in the same race, without fetching everyone's old
// offers. A false match only wastes a little time.
type mark uint16

func markOf(hash [sha1.Size]byte) mark { return mark(binary.BigEndian.Uint16(hash[:]) >> 6) }

func markFor(build, base string) mark { return markOf(sha1.Sum([]byte(build + base))) }

// withMark ends a commit's text with a number that gives it the mark, in about a thousand tries.
func withMark(text []byte, wanted mark) []byte {
	const first, digits = 10_000_000, 8
	object := fmt.Appendf(nil, "commit %d\x00", len(text)+digits+1)
	header := len(object)
	object = slices.Grow(append(object, text...), digits+1)
	for n := int64(first); ; n++ {
		if tried := append(strconv.AppendInt(object, n, 10), '\n'); markOf(sha1.Sum(tried)) == wanted {
			return tried[header:]
		}
	}
}

// Parse reads an offer's file, whoever wrote it.
func Parse(data []byte, commit store.Hash) (*Offer, error) {
	o := &Offer{Hash: commit}
	if len(data) > MaxSize || json.Unmarshal(data, o) != nil {
		return nil, ErrMalformed
	}
	ids := slices.Sorted(slices.Values(o.IDs()))
	words := append([]string{o.Machine}, ids...)
	if len(ids) == 0 || len(ids) > MaxOps || len(slices.Compact(ids)) != len(o.Ops) || slices.ContainsFunc(words, isOddWord) || !isAuthor(o.Author) {
		return nil, ErrMalformed
	}
	return o, nil
}

// isOddWord reports what is unfit for a ref's name, a file's name or a commit's trailer.
func isOddWord(word string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return word == "" || len(word) > 64 || strings.Trim(word, allowed) != ""
}

func isAuthor(author string) bool {
	name, rest, _ := strings.Cut(author, " <")
	address, closed := strings.CutSuffix(rest, ">")
	return closed && name != "" && len(author) <= 300 && !strings.ContainsAny(name+address, "<>") && !strings.ContainsFunc(author, unicode.IsControl)
}

// find reads the offer that a commit holds, from objects in memory.
func find(objects map[store.Hash]store.Object, commit store.Hash) (*Offer, error) {
	line, _, _ := bytes.Cut(objects[commit].Data, []byte("\n"))
	entries, err := store.DecodeTree(objects[plumbing.NewHash(strings.TrimPrefix(string(line), "tree "))].Data)
	if err != nil || len(entries) != 1 || entries[0].Name != File {
		return nil, ErrMalformed
	}
	return Parse(objects[entries[0].Hash].Data, commit)
}
