// Package landing tests work and land as processes, under races, kills and odd hosts.
package landing
