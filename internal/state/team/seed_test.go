package team

import "flag"

// Property tests draw the same cases on every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")
