package store

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// FuzzUnpack checks that whatever a pack holds is stored under its true name, and within bounds.
func FuzzUnpack(f *testing.F) {
	blob := NewObject(plumbing.BlobObject, []byte("holder: ana\n"))
	whole := Pack([]Object{blob, NewObject(plumbing.CommitObject, []byte("tree x\n"))})
	f.Add(whole)
	f.Add(whole[:len(whole)/2])
	f.Add(Pack([]Object{{Type: plumbing.BlobObject, Data: make([]byte, smallObject+1)}}))
	// A delta that copies the first four bytes of the blob before it.
	delta := Pack([]Object{blob, {Type: plumbing.OFSDeltaObject, Data: []byte{12, 4, 0x90, 4}}})
	second := len(Pack([]Object{blob})) - len(Hash{})
	f.Add(slices.Insert(delta, second+1, byte(second-12)))
	// An object that is far longer than its header says: the size's last byte is cleared.
	lying := Pack([]Object{{Type: plumbing.BlobObject, Data: make([]byte, smallObject+1)}})
	lying[len("PACK")+8+3] = 0
	f.Add(lying)
	empty := Open(f.TempDir())
	f.Fuzz(func(t *testing.T, pack []byte) {
		objects, _ := empty.unpack(pack, looseLimit)
		for _, object := range objects {
			if len(object.Data) > smallObject || object.Type.IsDelta() || object.Hash != plumbing.ComputeHash(object.Type, object.Data) {
				t.Fatalf("unpacked %s %s of %d bytes", object.Type, object.Hash, len(object.Data))
			}
		}
	})
}

// FuzzTree checks that rewriting a folder keeps every entry, however odd its name.
func FuzzTree(f *testing.F) {
	f.Add(EncodeTree([]TreeEntry{{Name: "a.b", Mode: filemode.Regular}, {Name: "a", Mode: filemode.Dir}, {Name: "..\n/ x", Mode: filemode.Symlink}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := DecodeTree(data)
		if err != nil {
			return
		}
		again, err := DecodeTree(EncodeTree(slices.Clone(entries)))
		order := func(a, b TreeEntry) int {
			return strings.Compare(a.Hash.String()+a.Mode.String()+" "+a.Name, b.Hash.String()+b.Mode.String()+" "+b.Name)
		}
		slices.SortFunc(entries, order)
		slices.SortFunc(again, order)
		if err != nil || !reflect.DeepEqual(entries, again) {
			t.Fatalf("%v became %v, %v", entries, again, err)
		}
	})
}
