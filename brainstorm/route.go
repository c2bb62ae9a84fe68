package brainstorm

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"collab/gitstate/tree"
	"collab/internal/domain/presence"
	"collab/internal/leaf/list"
)

// nearTie is the share of the best score that makes the runner-up as good a choice.
const nearTie = 0.9

// Candidate is a person whom a text could be routed to.
type Candidate struct {
	Handle string `json:"handle"`
	// Claims counts the tasks that the person's agents hold.
	Claims int `json:"claims"`
	// Similarity, from 0 to 1, is how well the person's input fits the text.
	Similarity float64 `json:"similarity"`
	// Score is Similarity / (1 + Claims).
	Score float64 `json:"score"`
}

// Route scores the candidates, best first, and picks one, or everyone if nobody stands out.
func Route(v *tree.View, text string, candidates []Candidate) (string, []Candidate) {
	scored := append([]Candidate{}, candidates...)
	profiles := list.Map(scored, func(candidate Candidate) *Profile { return ProfileOf(v, candidate.Handle) })
	terms := gistOf(text).terms
	weights := weigh(terms, profiles)
	for i, profile := range profiles {
		similarity := profile.similarity(terms, weights)
		scored[i].Similarity, scored[i].Score = similarity, similarity/float64(1+scored[i].Claims)
	}
	slices.SortFunc(scored, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Handle, b.Handle))
	})
	if len(scored) == 0 || scored[0].Score == 0 || len(scored) > 1 && scored[1].Score >= nearTie*scored[0].Score {
		return presence.Everyone, scored
	}
	return scored[0].Handle, scored
}

// weigh makes a term count for more the fewer people have used it.
func weigh(terms []string, profiles []*Profile) []float64 {
	weights := make([]float64, len(terms))
	for i, term := range terms {
		users := len(list.Keep(profiles, func(profile *Profile) bool { return profile.has(term) }))
		if term != "not" {
			weights[i] = 1 + math.Log(float64(len(profiles)+1)/float64(max(users, 1)))
		}
	}
	return weights
}

// Profile is what one person's input is about.
type Profile struct {
	// ideasWith lists, for each term, the numbers of the ideas that have it.
	ideasWith map[string][]int
	sizes     []int

	mu     sync.Mutex
	fitted map[string]bool
}

// ProfileOf reads one person's input and nobody else's, once for each state of the folder.
func ProfileOf(v *tree.View, handle string) *Profile {
	type profiles struct{ byHandle sync.Map }
	known := tree.Derive(v, dir, func() *profiles { return &profiles{} })
	if stored, ok := known.byHandle.Load(handle); ok {
		profile, _ := stored.(*Profile)
		return profile
	}
	profile := &Profile{ideasWith: map[string][]int{}, fitted: map[string]bool{}}
	for _, entry := range v.List(dir) {
		if author, named := authorOf(entry.Name); !named || author != handle {
			continue
		}
		for _, idea := range loadInput(v, dir+"/"+entry.Name).ideas {
			terms := gistOf(idea.Topic + " " + idea.Text).terms
			for _, term := range terms {
				profile.ideasWith[term] = append(profile.ideasWith[term], len(profile.sizes))
			}
			profile.sizes = append(profile.sizes, len(terms))
		}
	}
	if v.Err() == nil {
		known.byHandle.Store(handle, profile)
	}
	return profile
}

func (p *Profile) has(term string) bool { return len(p.ideasWith[term]) > 0 }

// similarity is the mean of two measures: how much of the text the person's whole input covers,
// and the cosine with their closest idea, which keeps a long input from winning by its length.
func (p *Profile) similarity(terms []string, weights []float64) float64 {
	var total, covered, closest float64
	shares, counts := map[int]float64{}, map[int]int{}
	for i, term := range terms {
		total += weights[i]
		if p.has(term) {
			covered += weights[i]
		}
		for _, idea := range p.ideasWith[term] {
			shares[idea] += weights[i]
			counts[idea]++
		}
	}
	if covered == 0 {
		return 0
	}
	for idea, share := range shares {
		closest = max(closest, math.Sqrt(share/total*float64(counts[idea])/float64(p.sizes[idea])))
	}
	return (covered/total + closest) / 2
}

// Fits reports whether the person wrote at least half of the terms in a task's title. It
// remembers its answers, since picking a task asks about every ready one.
func (p *Profile) Fits(title string) bool {
	const maxRemembered = 100_000
	if len(p.sizes) == 0 {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	fits, known := p.fitted[title]
	if known {
		return fits
	}
	terms := gistOf(title).terms
	written := len(list.Keep(terms, p.has))
	if len(p.fitted) >= maxRemembered {
		clear(p.fitted)
	}
	p.fitted[title] = written > 0 && 2*written >= len(terms)
	return p.fitted[title]
}
