package ideas

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"collab/brainstorm"
	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
	"collab/internal/state/team"
)

// brainstormOf is n ideas by five people. Common words are common, and a fifth repeat an earlier idea.
func brainstormOf(n int) map[string]string {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := rand.NewZipf(random, 1.1, 4, 3000)
	ideas, inputs := make([]string, n), map[string]string{}
	for i := range ideas {
		words := make([]string, 3+random.IntN(8))
		for j := range words {
			words[j] = strings.Map(func(digit rune) rune { return digit - '0' + 'h' }, fmt.Sprint(1000+vocabulary.Uint64()))
		}
		ideas[i] = strings.Join(words, " ")
		if i%5 == 4 {
			ideas[i] = "We need " + ideas[random.IntN(i)] + " soon"
		}
		inputs[fmt.Sprint("person", random.IntN(5))] += "- " + ideas[i] + "\n"
	}
	return inputs
}

// BenchmarkConsolidate compares ten times the ideas, from parsing to the hashed tree. The remote
// is left out, since its fixed cost would flatter the ratio.
func BenchmarkConsolidate(b *testing.B) {
	now := lease.Now{Time: time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC), Clock: lease.HostClock}
	ana := team.Identity{Handle: "ana", Actor: claims.Actor{Agent: "ana"}}
	run := func(inputs map[string]string, times int) time.Duration {
		start := time.Now()
		for range times {
			w := team.NewWriter(&team.Reader{Now: now, Me: ana}, tree.NewTx())
			for handle, input := range inputs {
				w.Tx.Put(brainstorm.InputPath(handle), []byte(input))
			}
			if result, err := consolidate(w, nil); err != nil || len(result.Added) < result.Ideas/2 || len(result.Added) == result.Ideas {
				b.Fatalf("%d ideas made %d tasks: %v", result.Ideas, len(result.Added), err)
			}
			w.Tx.Version("")
		}
		return time.Since(start) / time.Duration(times)
	}
	few, many := brainstormOf(200), brainstormOf(2000)
	var small, large time.Duration
	for b.Loop() {
		small += run(few, 10)
		large += run(many, 1)
	}
	b.ReportMetric(small.Seconds()*1000/float64(b.N), "ms/200")
	b.ReportMetric(large.Seconds()*1000/float64(b.N), "ms/2000")
	b.ReportMetric(float64(large)/float64(small), "ratio")
}
