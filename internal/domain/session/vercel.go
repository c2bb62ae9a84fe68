package session

import (
	"iter"
	"path"
	"slices"
	"strings"

	"collab/gitstate/tree"
)

const vercelFile = "vercel.json"

// VercelRoots picks the subfolders that look like something Vercel deploys, from the paths of the code.
func VercelRoots(files iter.Seq[string]) (roots []string) {
	const most, deepest = 40, 2
	for file := range files {
		dir, name := path.Split(file)
		app := name == vercelFile || name == "package.json" && strings.Count(dir, "/") <= deepest
		if app && dir != "" && len(roots) < most && !strings.Contains(dir, "node_modules/") && !slices.Contains(roots, dir) {
			roots = append(roots, dir)
		}
	}
	return roots
}

// StopDeploys gives the top and each root a vercel.json: Vercel builds every branch unless that
// branch says otherwise in the project's root. None is ever removed, as teammates see different code.
func StopDeploys(tx *tree.Tx, roots []string) {
	for _, root := range append([]string{"."}, roots...) {
		if file := path.Join(root, vercelFile); tx.CanCreate(file) {
			tx.Put(file, []byte(`{"git":{"deploymentEnabled":false}}`+"\n"))
		}
	}
}
