package bench

import (
	"fmt"
	"strings"

	"collab/internal/testkit/testhost"
)

// stockBranch is where the baseline keeps a file for each claim.
const stockBranch = "stock"

// stockClaim is the baseline: a correct claim in the fewest stock git commands. It fetches, builds
// a commit without a checkout and pushes, and starts again when the push is rejected.
func stockClaim(m *testhost.Machine, task string) (won bool, err error) {
	const tip = "origin/" + stockBranch
	git := func(stdin string, args ...string) string {
		if err != nil {
			return ""
		}
		result := m.Stdin(stdin).Run("git", args...)
		if result.Exit != 0 {
			err = fmt.Errorf("%s", result)
		}
		return result.Stdout
	}
	for {
		git("", "fetch", "--quiet", "origin", "+"+stockBranch+":refs/remotes/"+tip)
		listing := git("", "ls-tree", tip)
		if strings.Contains(listing, "\t"+task+"\n") {
			return false, nil
		}
		blob := strings.TrimSpace(git(m.Name, "hash-object", "-w", "--stdin"))
		tree := strings.TrimSpace(git(fmt.Sprintf("%s100644 blob %s\t%s\n", listing, blob, task), "mktree"))
		commit := strings.TrimSpace(git("", "commit-tree", "-p", tip, "-m", "Claim "+task, tree))
		if err != nil {
			return false, err
		}
		pushed := m.Run("git", "push", "--quiet", "origin", commit+":refs/heads/"+stockBranch)
		if pushed.Exit == 0 {
			return true, nil
		}
		if !strings.Contains(pushed.Stderr, "rejected]") {
			return false, fmt.Errorf("%s", pushed)
		}
	}
}
