package queue

import "collab/gitstate"

// Bases lists the branches that the queue knows of.
func Bases(v *gitstate.View) []Base { return gitstate.Copies[Base](v, basesDir) }
