// Package list has the few helpers for slices that the standard library lacks. None changes its argument.
package list

import "slices"

// Map converts each item. The result is never nil, so that it is a list in JSON.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Keep returns the items that match. The result is never nil.
func Keep[T any](items []T, matches func(T) bool) []T {
	kept := []T{}
	for _, item := range items {
		if matches(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Without returns the items that are not among the unwanted.
func Without[T comparable](items []T, unwanted ...T) []T {
	return Keep(items, func(item T) bool { return !slices.Contains(unwanted, item) })
}

// Find returns the first item that matches, or the zero value.
func Find[T any](items []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return found
}

// First returns at most n items from the start.
func First[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// Last returns at most n items from the end.
func Last[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }

// Union returns the distinct strings of all the lists, sorted.
func Union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// OrEmpty keeps a list from being null in JSON.
func OrEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
