package queue

import "collab/gitstate"

// Bases lists the branches that the queue knows of.
func Bases(v *gitstate.View) (bases []Base) {
	for _, record := range gitstate.LoadAll[Base](v, basesDir) {
		if record.Value != nil {
			bases = append(bases, *record.Value)
		}
	}
	return bases
}
