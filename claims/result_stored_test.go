package claims

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
)

func TestAnOverriddenResultThatFormat1StoredIsOutdated(t *testing.T) {
	files, _ := filepath.Glob("../testdata/format-1/tasks/*/PROJ-42.yaml")
	if len(files) != 1 {
		t.Fatalf("found %v", files)
	}
	stored, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	tx := tree.NewTx()
	tx.Put(strings.TrimPrefix(filepath.ToSlash(files[0]), "../testdata/format-1/"), stored)
	standing, outdated := Read(&tx.View, lease.Now{}).Find("PROJ-42").Results()
	if standing != "" || outdated != "Postgres, in one container.\n" {
		t.Errorf("%q stands, and %q is outdated", standing, outdated)
	}
}
