package brainstorm

import (
	"hash/fnv"
	"slices"

	"collab/internal/leaf/list"
)

const (
	// maxPairwise is the longest idea, in terms, that may differ from its duplicate by two of them.
	maxPairwise = 16
	// maxCandidates bounds the groups that are tried for one signature.
	maxCandidates = 8
)

// A group is a set of ideas that say the same.
type group struct {
	// task is the existing task that the group's earlier ideas went into, if any.
	task  string
	ideas []Idea
	// gists are the distinct wordings. There are few, since each contains or is contained in the rest.
	gists []gist
	// topics maps each author in the group to the heading that they wrote the idea under.
	topics map[string]string
}

// A grouper finds near-duplicates without comparing all pairs. Two ideas are near-duplicates only
// if one has all the terms of the other and at most two more, so a group is indexed by its terms
// less any one or two, and an idea is looked up the same way.
type grouper struct {
	groups []*group
	// whole and partial are keyed by the sum of the terms' hashes.
	whole, partial map[uint64][]*group
}

// add puts an idea in the first group that it duplicates and that accepts it, or in a new one.
func (g *grouper) add(idea Idea, accepts func(*group) bool) *group {
	meaning := gistOf(idea.lead)
	if len(meaning.terms) == 0 || len(meaning.terms) == maxTerms {
		meaning = gist{terms: []string{wording(idea.Text)}}
	}
	whole, partial := signatures(meaning.terms)
	candidates := slices.Concat(g.whole[whole], g.partial[whole])
	for _, signature := range partial {
		candidates = append(candidates, g.whole[signature]...)
	}
	found := list.Find(candidates, func(c *group) bool { return c.fits(idea, meaning) && accepts(c) })
	if found == nil {
		found = &group{topics: map[string]string{}}
		g.groups = append(g.groups, found)
	}
	found.topics[idea.Author] = idea.Topic
	if !slices.ContainsFunc(found.gists, func(known gist) bool {
		return len(known.terms) == len(meaning.terms) && known.ordered == meaning.ordered
	}) {
		found.gists = append(found.gists, meaning)
		addToIndex(g.whole, whole, found)
		for _, signature := range partial {
			addToIndex(g.partial, signature, found)
		}
	}
	return found
}

func addToIndex(index map[uint64][]*group, signature uint64, g *group) {
	if len(index[signature]) < maxCandidates {
		index[signature] = append(index[signature], g)
	}
}

// fits checks every wording, so that two ideas that contradict each other cannot meet in a vaguer third.
func (g *group) fits(idea Idea, meaning gist) bool {
	if topic, wrote := g.topics[idea.Author]; wrote && topic != "" && idea.Topic != "" && topic != idea.Topic {
		return false
	}
	return !slices.ContainsFunc(g.gists, func(known gist) bool { return !saysTheSame(known, meaning) })
}

// mayLack is how many of n terms a duplicate may lack.
func mayLack(n int) int {
	if n > maxPairwise {
		return 1
	}
	return min(n/3, 2)
}

func signatures(terms []string) (whole uint64, partial []uint64) {
	hashes := make([]uint64, len(terms))
	for i, term := range terms {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(term)) // Hashing cannot fail.
		// Squaring keeps the sums for similar words apart, which FNV alone does not.
		hashes[i] = hash.Sum64() * (hash.Sum64()>>32 | 1)
		whole += hashes[i]
	}
	for i, first := range hashes {
		if mayLack(len(terms)) >= 1 {
			partial = append(partial, whole-first)
		}
		if mayLack(len(terms)) >= 2 {
			for _, second := range hashes[:i] {
				partial = append(partial, whole-first-second)
			}
		}
	}
	return whole, partial
}

// saysTheSame never lets one word stand for another: "use Postgres" and "use Redis" stay apart
// however much else they share.
func saysTheSame(a, b gist) bool {
	if len(a.terms) > len(b.terms) {
		a, b = b, a
	}
	shared := list.Keep(b.terms, func(term string) bool { return slices.Contains(a.terms, term) })
	return len(shared) == len(a.terms) && len(b.terms)-len(shared) <= mayLack(len(b.terms)) && slices.Equal(a.pivots, b.pivots) &&
		(!a.ordered || !b.ordered || slices.Equal(shared, a.terms))
}
