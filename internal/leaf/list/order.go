package list

import "slices"

// Distinct drops repeats, and keeps the order. The result is never nil.
func Distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return Keep(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return !repeated
	})
}

// InOrder puts each item after all that it needs, and otherwise keeps the order. If that cannot be
// done it returns a cycle instead, which ends with the item that it starts with.
func InOrder[T comparable](items []T, needs func(T) []T) (ordered, cycle []T) {
	var path []T
	finished := map[T]bool{} // False for the items on path.
	var place func([]T) bool
	place = func(items []T) bool {
		for _, item := range items {
			done, seen := finished[item]
			if done {
				continue
			}
			if seen {
				cycle = slices.Concat(path[slices.Index(path, item):], []T{item})
				return false
			}
			finished[item], path = false, append(path, item)
			if !place(needs(item)) {
				return false
			}
			finished[item], path = true, path[:len(path)-1]
			ordered = append(ordered, item)
		}
		return true
	}
	if !place(items) {
		return nil, cycle
	}
	return ordered, nil
}

// Reach lists start and everything that next leads to from it, nearest first.
func Reach[T comparable](start T, next func(T) []T) []T {
	found, seen := []T{start}, map[T]bool{start: true}
	for i := 0; i < len(found); i++ {
		for _, item := range next(found[i]) {
			if !seen[item] {
				seen[item] = true
				found = append(found, item)
			}
		}
	}
	return found
}
