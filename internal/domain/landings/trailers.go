package landings

import (
	"slices"
	"strings"
)

// The trailers of a squash commit.
const (
	TaskTrailer     = "Collab-Task:"
	LandingTrailer  = "Collab-Landing:"
	SourceTrailer   = "Collab-Source:"
	coauthorTrailer = "Co-authored-by:"
	signOffTrailer  = "Signed-off-by:"
)

// TrailerValues looks on every line, because hosts reflow and indent what they squash.
func TrailerValues(message, trailer string) []string {
	var values []string
	for line := range strings.Lines(message) {
		if value, ok := cutTrailer(line, trailer); ok {
			values = append(values, value)
		}
	}
	return values
}

func cutTrailer(line, trailer string) (string, bool) {
	line = strings.TrimSpace(line)
	if len(line) < len(trailer) || !strings.EqualFold(line[:len(trailer)], trailer) {
		return "", false
	}
	return strings.TrimSpace(line[len(trailer):]), true
}

// withoutTrailers drops the lines that a squash writes anew at its end.
func withoutTrailers(message string, trailers ...string) string {
	var kept strings.Builder
	for line := range strings.Lines(message) {
		if !slices.ContainsFunc(trailers, func(trailer string) bool { _, is := cutTrailer(line, trailer); return is }) {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

func prose(message string) string {
	return withoutTrailers(message, TaskTrailer, LandingTrailer, SourceTrailer, coauthorTrailer, signOffTrailer)
}
