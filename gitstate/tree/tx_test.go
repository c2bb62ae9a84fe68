package tree

import (
	"flag"
	"maps"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"collab/internal/leaf/fault"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func filesOf(v *View) map[string]string {
	files := map[string]string{}
	v.Walk(func(path string, data []byte) { files[path] = string(data) })
	return files
}

func TestATransactionActsLikeAMapAndLeavesEarlierStatesAlone(t *testing.T) {
	path := rapid.Custom(func(t *rapid.T) string {
		dirs := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a.b", "b"}), 0, 3).Draw(t, "dirs")
		return strings.Join(append(dirs, rapid.SampledFrom([]string{"x", "y"}).Draw(t, "file")), "/")
	})
	rapid.Check(t, func(t *rapid.T) {
		tx, model := NewTx(), map[string]string{}
		earlier, earlierModel := NewTx(), map[string]string{}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				name, data := path.Draw(t, "path"), rapid.StringN(0, 2, -1).Draw(t, "data")
				tx.Put(name, []byte(data))
				model[name] = data
			},
			"delete": func(t *rapid.T) {
				name := path.Draw(t, "path")
				tx.Delete(name)
				delete(model, name)
			},
			"fork": func(*rapid.T) { earlier, earlierModel, tx = tx, maps.Clone(model), tx.Fork() },
			"": func(t *rapid.T) {
				if !maps.Equal(filesOf(&tx.View), model) || !maps.Equal(filesOf(&earlier.View), earlierModel) {
					t.Fatalf("got %v after %v, want %v after %v", filesOf(&tx.View), filesOf(&earlier.View), model, earlierModel)
				}
			},
		})
		direct := NewTx()
		for name, data := range model {
			direct.Put(name, []byte(data))
		}
		if direct.Version("") != tx.Version("") {
			t.Fatal("the same files have two versions")
		}
	})
}

type textRecord struct {
	Text Text   `yaml:"text"`
	List []Text `yaml:"list"`
}

func TestTextComesBackByteForByte(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\r\n", " ", "\t", "a", "#", ": ", "- ", "---", "'", `"`, "\x1b", "\u0085", "\u2028", "\ufeff", "é", "🍕", "null", "1", "~", "<<", "|"})
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			want, tx := Text(strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), "")), NewTx()
			Save(tx, "r.yaml", &textRecord{Text: want, List: []Text{want}})
			got := Load[textRecord](&tx.View, "r.yaml")
			if got.Err != nil || got.Value.Text != want || len(got.Value.List) != 1 || got.Value.List[0] != want {
				t.Fatalf("%q came back as %+v (%v)", want, got.Value, got.Err)
			}
		}
	})
}

func TestAPathCannotLeaveTheBranch(t *testing.T) {
	for _, path := range []string{"../x", "a//b", "/a", ".GIT/config", `a\b`} {
		tx := NewTx()
		tx.Put(path, nil)
		if !fault.Is(tx.Err(), fault.Invalid) {
			t.Errorf("%q: got %v", path, tx.Err())
		}
	}
}
