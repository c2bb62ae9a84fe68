package proc

import "time"

// Stop ends an isolated process and all that descends from it, also in sessions of their own, as
// an agent's client gives to its shell commands. They get grace to clean up, such as git's locks.
func (p Process) Stop(grace time.Duration) {
	if !p.Alive() || !findsOwnNamespace() {
		return
	}
	family := withDescendants([]Process{p})
	for _, member := range family {
		askToEnd(member.PID)
	}
	deadline := time.Now().Add(grace)
	for _, member := range family {
		for member.Alive() && time.Now().Before(deadline) {
			time.Sleep(10 * time.Millisecond)
		}
	}
	for _, member := range withDescendants(family) {
		forceToEnd(member.PID)
	}
}

// withDescendants lists those of the processes that still run, and then their descendants.
func withDescendants(roots []Process) (family []Process) {
	children, listed := childrenByParent(), map[int]bool{}
	for _, root := range roots {
		if root.Alive() {
			family, listed[root.PID] = append(family, root), true
		}
	}
	for i := 0; i < len(family); i++ {
		for _, pid := range children[family[i].PID] {
			if child, running := Find(pid); running && !listed[pid] {
				family, listed[pid] = append(family, child), true
			}
		}
	}
	return family
}
